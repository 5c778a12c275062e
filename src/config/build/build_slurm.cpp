#include <algorithm>
#include <string>
#include <vector>

#include "config/build/build_model.hpp"

namespace rackcast {
namespace {

TresLimits build_tres_limits(const Fields& amounts) {
  TresLimits limits;
  std::ranges::transform(tres_names, limits.begin(), [&](std::string_view name) { return amounts[name].number(); });
  return limits;
}

TresValues build_tres_values(const Fields& amounts) {
  TresValues values{};
  std::ranges::transform(build_tres_limits(amounts), values.begin(), [](auto value) { return value.value_or(0); });
  return values;
}

PriorityRules build_priority(const Fields& fields) {
  const auto scales = [&](std::string_view weight) {
    return !std::ranges::contains(fields["unscaled"].items(), weight, &Json::text);
  };
  return {.weight_age = fields.number("weightAge"),
          .weight_fair_share = fields.number("weightFairshare"),
          .weight_job_size = fields.number("weightJobSize"),
          .weight_partition = fields.number("weightPartition"),
          .weight_qos = fields.number("weightQos"),
          .weight_association = fields.number("weightAssoc"),
          .weight_recorded = fields.number("weightRecorded"),
          .weight_tres = build_tres_values(fields.object("weightTres")),
          .scales_partition = scales("weightPartition"),
          .scales_qos = scales("weightQos"),
          .scales_association = scales("weightAssoc"),
          .scales_tres = scales("weightTres"),
          .max_age = fields.millis("maxAge"),
          .decay_half_life = fields.millis("decayHalfLife"),
          .calc_period = fields.millis("calcPeriod"),
          .fair_share = fields.choice<FairShareRule>("fairShare"),
          .dampening = fields.number("dampening"),
          .favors_small = fields.flag("favorSmall"),
          .is_size_relative_to_time = fields.flag("smallRelativeToTime"),
          .bills_largest_tres = fields.flag("maxTres")};
}

std::optional<BackfillRules> build_backfill(const Fields& fields) {
  if (fields.json().boolean() == false) return std::nullopt;
  return BackfillRules{.interval = fields.millis("interval"),
                       .window = fields.millis("window"),
                       .resolution = fields.millis("resolution"),
                       .most_tested = fields.integer("maxJobTest"),
                       .most_tested_of_user = fields.integer("maxJobUser"),
                       .most_tested_of_partition = fields.integer("maxJobPart"),
                       .most_started = fields.integer("maxJobStart")};
}

PartitionRules build_partition(const Fields& fields) {
  return {.name = std::string(fields.text("name")),
          .hosts = fields.texts("hosts"),
          .is_default = fields.flag("default"),
          .is_exclusive = fields.flag("exclusive"),
          .tier = fields.integer("tier"),
          .job_factor = fields.number("jobFactor"),
          .max_time = fields.optional_millis("maxTime").value_or(never),
          .default_time = fields.optional_millis("defaultTime").value_or(never),
          .qos = std::string(fields.text("qos")),
          .billing = build_tres_values(fields.object("billing"))};
}

QosRules build_qos(const Fields& fields) {
  return {.name = std::string(fields.text("name")),
          .priority = fields.number("priority"),
          .usage_factor = fields.number("usageFactor"),
          .max_wall = fields.optional_millis("maxWall").value_or(never),
          .total = build_tres_limits(fields.object("total")),
          .per_user = build_tres_limits(fields.object("perUser")),
          .per_account = build_tres_limits(fields.object("perAccount"))};
}

AssociationRules build_association(const Fields& fields) {
  const auto account_in = [&](std::string_view key) {
    return std::string(fields.text(key).empty() ? root_account : fields.text(key));
  };
  return {.account = account_in("account"),
          .user = fields.has("user") ? std::optional<std::string>(fields.text("user")) : std::nullopt,
          .parent = account_in("parent"),
          .shares = fields["shares"].number(),
          .priority = fields["priority"].number(),
          .max_jobs = fields["maxJobs"].integer(),
          .total = build_tres_limits(fields.object("total"))};
}

HostPeriod build_period(const Fields& fields) {
  return {.name = std::string(fields.is_given("name") ? fields.text("name") : ""),
          .start = fields.millis("start"),
          .end = fields.millis("end"),
          .hosts = fields.texts("hosts")};
}

template <class Entry>
std::vector<Entry> build_each(const Fields& policy, std::string_view list, Entry (*build)(const Fields&)) {
  std::vector<Entry> entries;
  for (const Fields& fields : policy.objects(list)) entries.push_back(build(fields));
  return entries;
}

}  // namespace

SlurmPolicy build_slurm_policy(const Fields& fields) {
  return {.priority = build_priority(fields.object("priority")),
          .backfill = build_backfill(fields.object("backfill")),
          .partitions = build_each(fields, "partitions", build_partition),
          .qos = build_each(fields, "qos", build_qos),
          .associations = build_each(fields, "associations", build_association),
          .reservations = build_each(fields, "reservations", build_period),
          .downtime = build_each(fields, "downtime", build_period),
          .replay_until = fields.optional_millis("replayUntil")};
}

}  // namespace rackcast
