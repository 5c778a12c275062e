#include "model/shared_steps.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>

namespace rackcast {

StepSpan::StepSpan(const std::vector<PowerStep>& steps, Millis to)
    : powers(steps.size()), times(steps.size() + 1, to), energies(steps.size() + 1) {
  for (std::size_t step = 0; step < steps.size(); ++step) {
    times[step] = steps[step].time;
    powers[step] = steps[step].power;
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    energies[step + 1] = energies[step] + (powers[step] * (times[step + 1] - times[step]).count());
  }
  blocks.reserve(steps.size() / block_size);
  for (std::size_t first = 0; first + block_size <= steps.size(); first += block_size) {
    const auto [least, most] = std::ranges::minmax(std::span(powers).subspan(first, block_size));
    blocks.push_back({least, most});
  }
}

SharedSteps::SharedSteps(Source source, Millis end) : source_(std::move(source)), end_(std::max(end, one_ms)) {}

std::vector<SharedSteps::Slot>& SharedSteps::slots() const {
  std::call_once(is_cut_, [&] {
    span_length_ = (end_ / static_cast<std::int64_t>(source_.count_spans())) + one_ms;
    slots_ = std::vector<Slot>(static_cast<std::size_t>(round_up(end_, span_length_) / span_length_));
  });
  return slots_;
}

std::shared_ptr<const StepSpan> SharedSteps::replayed_span(std::size_t index) const {
  const Millis from = span_length_ * static_cast<std::int64_t>(index);
  const Millis to = std::min(from + span_length_, end_);
  return std::make_shared<const StepSpan>(source_.steps_between(from, to), to);
}

std::shared_ptr<const StepSpan> SharedSteps::kept_span(std::size_t index) const {
  Slot& slot = slots()[index];
  const std::scoped_lock lock(slot.mutex);
  if (!slot.span && steps_kept_ < source_.most_kept) {
    slot.span = replayed_span(index);
    steps_kept_ += slot.span->powers.size();
  }
  return slot.span;
}

std::shared_ptr<const StepSpan> SharedSteps::span(std::size_t index) const {
  const std::shared_ptr<const StepSpan> kept = kept_span(index);
  return kept ? kept : replayed_span(index);
}

std::vector<PowerStep> SharedSteps::between(Millis from, Millis to) const {
  const std::size_t count = span_count();
  std::vector<PowerStep> steps;
  for (auto index = static_cast<std::size_t>(from / span_length_); index < count; ++index) {
    const std::shared_ptr<const StepSpan> span = kept_span(index);
    if (!span) return source_.steps_between(from, to);
    const std::vector<Millis>& times = span->times;
    auto step = static_cast<std::size_t>(std::upper_bound(times.begin() + 1, times.end(), from) - times.begin()) - 1;
    for (; step < span->powers.size() && (steps.empty() || times[step] < to); ++step) {
      steps.push_back({std::max(times[step], from), span->powers[step]});
    }
    if (times.back() >= to) break;
  }
  return steps;
}

void SharedSteps::replay_ahead(ThreadPool& pool) const {
  pool.for_each(span_count(), [&](std::size_t index) { std::ignore = kept_span(index); });
}

}  // namespace rackcast
