// The quick form of `make fuzz`: each target on its seeds, and on mutations of them that are the same at every run.

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

void mutate(std::string& input, const FuzzTarget& target, SplitMix64& draw) {
  const std::size_t at = draw() % (input.size() + 1);
  const std::size_t length = draw() % 4;
  const std::string_view other = target.seeds[draw() % target.seeds.size()];
  switch (draw() % 5) {
    case 0:
      input.erase(at, length + 1);
      break;
    case 1:
      input.replace(at, length, 1, static_cast<char>(draw()));
      break;
    case 2:
      input.replace(at, 1, 1, static_cast<char>('0' + draw() % 10));
      break;
    case 3:
      input.replace(at, length, target.words[draw() % target.words.size()]);
      break;
    default:
      input.insert(at, other.substr(draw() % other.size(), 4 * length + 1));
  }
}

class Mutations : public ::testing::TestWithParam<std::string> {};

TEST_P(Mutations, AreReadRightlyOrRefusedClearly) {
  constexpr int inputs = 300;
  const std::vector<FuzzTarget> targets = fuzz_targets();
  const FuzzTarget& target = *std::ranges::find(targets, GetParam(), &FuzzTarget::name);
  for (const std::string_view seed : target.seeds) ASSERT_NO_THROW(target.check(seed)) << seed;
  SplitMix64 draw(1);
  for (int count = 0; count < inputs; ++count) {
    std::string input(target.seeds[draw() % target.seeds.size()]);
    for (std::uint64_t left = 1 + draw() % 3; left > 0; --left) mutate(input, target, draw);
    input.resize(std::min(input.size(), target.longest_input_bytes));
    ASSERT_NO_THROW(target.check(input)) << ::testing::PrintToString(input);
  }
}

std::vector<std::string> fuzz_target_names() {
  std::vector<std::string> names;
  for (const FuzzTarget& target : fuzz_targets()) names.emplace_back(target.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Mutations, ::testing::ValuesIn(fuzz_target_names()),
                         [](const auto& tested) { return tested.param; });

}  // namespace
}  // namespace rackcast::testing
