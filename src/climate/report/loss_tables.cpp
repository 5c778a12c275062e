#include "climate/report/loss_tables.hpp"

#include <ranges>

#include "results/report/page.hpp"

namespace rackcast {

void put_loss_tables(JsonWriter& json, const Metrics& metrics) {
  const Losses& losses = metrics.losses;
  const auto begin_job = [&](std::size_t job) -> JsonWriter& {
    return json.begin_object().key("name").value(page_label(metrics.names[metrics.jobs[job].name]));
  };
  const LostTime lost = losses.lost_time.value_or(LostTime{});
  json.begin_object().key("span_s").value(lost.span_s).key("parts").begin_list();
  for (const LostTimePart& part : lost_time_parts | std::views::drop(1)) {
    json.begin_object().key("key").value(part.key).key("label").value(part.label);
    json.key("time_s").value(lost.*part.seconds).end_object();
  }
  json.end_list().key("worst").begin_list();
  for (const PathStep& step : losses.worst_steps()) {
    begin_job(step.job).key("queue_s").value(step.queue_s).key("failed_s").value(step.failed_s);
    json.key("idle_s").value(step.idle_s).end_object();
  }
  json.end_list().key("slowest").begin_list();
  for (const std::size_t job : losses.slowest) {
    begin_job(job).key("run_s").value(metrics.jobs[job].run_s());
    json.key("sypd").value(metrics.figures_of_job(metrics.jobs[job]).sypd).end_object();
  }
  json.end_list().key("wasted").begin_object().key("attempts").value(losses.wasted.attempts);
  json.key("run_s").value(losses.wasted.run_s).key("core_hours").value(losses.wasted.core_hours);
  json.end_object().end_object();
}

}  // namespace rackcast
