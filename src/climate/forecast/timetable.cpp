#include "climate/forecast/timetable.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rackcast {
namespace {

// The longest chain of each stage, added up, and what EXTEND_WALLCLOCK adds as far as the platform allows it.
Millis requested_time(const SubmissionPlan& plan, std::span<const PackedJob> pack, const WrapperPlan& wrapper) {
  Millis stage_start{0};
  Millis chain_end{0};
  Millis end{0};
  Millis longest_job{0};
  PackedJob before = pack.front();
  for (const PackedJob& packed : pack) {
    if (packed.stage != before.stage) stage_start = end;
    if (packed.stage != before.stage || packed.chain != before.chain) chain_end = stage_start;
    chain_end += plan.of(packed.job).wallclock;
    end = std::max(end, chain_end);
    longest_job = std::max(longest_job, plan.of(packed.job).wallclock);
    before = packed;
  }
  return std::max(end, std::min(end + wrapper.extra_wallclocks * longest_job, wrapper.longest));
}

void draw_length(JobSlot& slot, const Draws& draws, Millis shortest, Millis longest) {
  slot.times_out = draws.run_time(slot.job) > longest;
  slot.length = std::clamp(draws.run_time(slot.job), shortest, longest);
}

void refuse_delay_in_place(const SubmissionPlan& plan, JobIndex job) {
  if (plan.of(job).retry_delay.first == Millis{0}) return;
  throw InputError(
      fmt("{} is tried again inside a vertical wrapper, and Autosubmit does not document whether DELAY_RETRY_TIME "
          "holds there; set it to 0 for that section",
          plan.workflow.job_name(job)));
}

}  // namespace

Millis draw_timetable(const SubmissionPlan& plan, std::span<const PackedJob> pack, std::span<const JobState> states,
                      Millis shortest, Draws& draws, std::vector<JobSlot>& slots) {
  const SectionPlan& first = plan.of(pack.front().job);
  if (pack.size() == 1) {
    JobSlot& slot = slots.emplace_back(JobSlot{pack.front()});
    slot.offset = Millis{0};
    draw_length(slot, draws, shortest, first.wallclock);
    return first.wallclock;
  }
  const WrapperPlan& wrapper = plan.wrappers[*first.wrapper];
  const Millis limit = requested_time(plan, pack, wrapper);
  Millis stage_start{0};
  Millis chain_end{0};  // `never` once the chain is broken.
  Millis stage_end{0};  // Likewise, once any chain is.
  PackedJob before = pack.front();
  for (const PackedJob& packed : pack) {
    if (packed.stage != before.stage) stage_start = stage_end;
    if (packed.stage != before.stage || packed.chain != before.chain) chain_end = stage_start;
    before = packed;
    const SectionPlan& section = plan.of(packed.job);
    JobSlot slot{packed};
    for (std::int64_t failures = states[packed.job].failures; chain_end < limit; ++failures) {
      slot.offset = chain_end;
      draw_length(slot, draws, shortest, std::min(section.wallclock, limit - chain_end));
      chain_end += slot.length;
      slot.is_retried_in_place =
          slot.times_out && wrapper.type == WrapperType::vertical && failures < section.retrials && chain_end < limit;
      if (!slot.is_retried_in_place) break;
      refuse_delay_in_place(plan, packed.job);
      slots.push_back(slot);
      slot.is_retry_in_place = true;
      draws.draw_again(packed.job);
    }
    slots.push_back(slot);
    if (slot.times_out) chain_end = never;
    stage_end = std::max(stage_end, chain_end);
  }
  if (wrapper.is_mixed()) std::ranges::stable_sort(slots, {}, &JobSlot::offset);
  return limit;
}

}  // namespace rackcast
