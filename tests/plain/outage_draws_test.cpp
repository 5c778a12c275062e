#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "schedule/outages.hpp"

// The plain simulator takes its outages from the product, so they are checked here against the model.
namespace rackcast::testing::plain {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

constexpr Sampler always_one{Law::constant, 1};

std::vector<TimedOutage> first_outages(const FailureModel& model, std::size_t hosts, std::size_t count,
                                       std::int64_t seed = 0) {
  OutageStream stream(model, hosts, seed);
  std::vector<TimedOutage> outages;
  while (outages.size() < count) {
    std::optional<TimedOutage> outage = stream.next();
    if (!outage) break;
    outages.push_back(std::move(*outage));
  }
  return outages;
}

std::vector<std::pair<std::int64_t, std::int64_t>> spans_of(const std::vector<TimedOutage>& outages) {
  std::vector<std::pair<std::int64_t, std::int64_t>> spans;
  for (const TimedOutage& outage : outages) {
    if (!outage.hosts.empty()) spans.emplace_back(outage.start.count(), outage.end.count());
  }
  return spans;
}

TracedFailures trace_of(std::vector<Outage> rows, double start_point, bool repeat) {
  return {std::make_shared<std::vector<Outage>>(std::move(rows)), start_point, repeat};
}

// The Kolmogorov-Smirnov statistic, scaled so that a true distribution exceeds 2 less than once in a thousand.
double distance_from(std::vector<double> draws, const std::function<double(double)>& share_below) {
  std::ranges::sort(draws);
  const auto count = static_cast<double>(draws.size());
  double widest = 0;
  for (std::size_t rank = 0; rank < draws.size(); ++rank) {
    widest = std::max(widest, std::abs(share_below(draws[rank]) - (static_cast<double>(rank) + 0.5) / count));
  }
  return widest * std::sqrt(count);
}

double normal_share(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

TEST(OutageDraws, WaitsAndLengthsFollowTheirDistributions) {
  const std::vector<std::pair<Sampler, std::function<double(double)>>> laws{
      {{Law::uniform, 2, 5}, [](double x) { return (x - 2) / 3; }},
      {{Law::exponential, 7}, [](double x) { return 1 - std::exp(-x / 7); }},
      {{Law::normal, 20, 3}, [](double x) { return normal_share((x - 20) / 3); }},
      {{Law::log_normal, 1.5, 0.7}, [](double x) { return normal_share((std::log(x) - 1.5) / 0.7); }},
      {{Law::pareto, 2, 3}, [](double x) { return 1 - std::pow(2 / x, 3); }},
      {{Law::weibull, 0.6, 14}, [](double x) { return 1 - std::exp(-std::pow(x / 14, 0.6)); }},
      {{Law::gamma, 2, 5}, [](double x) { return 1 - (1 + x / 5) * std::exp(-x / 5); }},
      {{Law::gamma, 0.5, 30}, [](double x) { return std::erf(std::sqrt(x / 30)); }}};
  for (const auto& [sampler, share_below] : laws) {
    std::vector<double> waits_h, lengths_h;
    Millis end{0};
    for (const TimedOutage& outage : first_outages(SampledFailures{sampler, sampler, always_one}, 1, 3000)) {
      waits_h.push_back(in_ms(outage.start - std::exchange(end, outage.end)) / in_ms(one_hour));
      lengths_h.push_back(in_ms(outage.end - outage.start) / in_ms(one_hour));
    }
    ASSERT_EQ(waits_h.size(), 3000U);
    EXPECT_NE(waits_h, lengths_h);
    EXPECT_LT(distance_from(waits_h, share_below), 2) << "law " << static_cast<int>(sampler.law);
    EXPECT_LT(distance_from(lengths_h, share_below), 2) << "law " << static_cast<int>(sampler.law);
  }
}

TEST(OutageDraws, AWaitIsRoundedToAtLeastOneMillisecondAndALengthDown) {
  constexpr Sampler negative{Law::uniform, -2, -1};
  constexpr Sampler fraction{Law::constant, 10.7 / 3.6e6};
  EXPECT_THAT(spans_of(first_outages(SampledFailures{negative, negative, always_one}, 1, 2)),
              ElementsAre(Pair(1, 1), Pair(2, 2)));
  EXPECT_THAT(spans_of(first_outages(SampledFailures{fraction, fraction, always_one}, 1, 2)),
              ElementsAre(Pair(11, 21), Pair(32, 42)));
}

TEST(OutageDraws, ATraceStartsAtItsStartPointAndWaitsFromTheEndBefore) {
  const std::vector<Outage> rows{{Millis{1}, Millis{10}, 1}, {Millis{2}, Millis{20}, 1}, {Millis{3}, Millis{30}, 0}};
  EXPECT_THAT(spans_of(first_outages(trace_of(rows, 0.5, false), 2, 9)), ElementsAre(Pair(2, 22), Pair(56, 66)));
  auto repeated = spans_of(first_outages(trace_of(rows, 0, true), 2, 9));
  repeated.resize(3);
  EXPECT_THAT(repeated, ElementsAre(Pair(1, 11), Pair(13, 33), Pair(67, 77)));
  EXPECT_TRUE(first_outages(trace_of({}, 0, true), 2, 9).empty());
}

TEST(OutageDraws, TheNumberOfVictimsIsRoundedHalfUpAndClamped) {
  for (const auto& [intensity, victims] : {std::pair(0.24, 2U), {0.25, 3U}, {0.05, 1U}, {1.0, 10U}, {7.0, 10U}}) {
    const SampledFailures model{always_one, always_one, {Law::constant, intensity}};
    EXPECT_EQ(first_outages(model, 10, 1).at(0).hosts.size(), victims) << intensity;
  }
}

TEST(OutageDraws, SharesThatRoundToNoHostStrikeInProportion) {
  // Each model has a mean of 0.2 of the 50 hosts.
  const auto sampled = [](Sampler share) { return FailureModel(SampledFailures{always_one, always_one, share}); };
  for (const FailureModel& model :
       {sampled({Law::constant, 0.004}), sampled({Law::uniform, 0, 0.008}), sampled({Law::exponential, 0.004}),
        FailureModel(trace_of({{one_ms, one_ms, 0.002}, {one_ms, one_ms, 0.006}}, 0, true))}) {
    double victims = 0;
    for (const TimedOutage& outage : first_outages(model, 50, 10'000))
      victims += static_cast<double>(outage.hosts.size());
    EXPECT_NEAR(victims, 2000, 170);
  }
}

TEST(OutageDraws, EverySetOfVictimsIsEquallyLikely) {
  for (const double intensity : {0.4, 0.6}) {
    std::map<decltype(TimedOutage::hosts), int> counts;
    for (const TimedOutage& outage : first_outages(trace_of({{one_ms, one_ms, intensity}}, 0, true), 5, 5000)) {
      ++counts[outage.hosts];
    }
    // Ten sets, each in host order. Chi-squared with nine degrees of freedom exceeds 28 once in a thousand.
    ASSERT_EQ(counts.size(), 10U);
    double chi_squared = 0;
    for (const auto& [hosts, count] : counts) {
      EXPECT_TRUE(std::ranges::is_sorted(hosts));
      chi_squared += std::pow(count - 500, 2) / 500;
    }
    EXPECT_LT(chi_squared, 28);
  }
}

TEST(OutageDraws, TheSeedDecidesThem) {
  const SampledFailures model{{Law::exponential, 1}, {Law::gamma, 0.3, 2}, {Law::uniform, 0.1, 1}};
  EXPECT_EQ(spans_of(first_outages(model, 20, 5, 3)), spans_of(first_outages(model, 20, 5, 3)));
  EXPECT_NE(spans_of(first_outages(model, 20, 5, 3)), spans_of(first_outages(model, 20, 5, 4)));
}

}  // namespace
}  // namespace rackcast::testing::plain
