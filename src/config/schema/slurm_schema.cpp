// The keys of the policy `slurm`, and the rules that one entry of a list can break by itself.

#include <utility>

#include "base/text.hpp"
#include "config/schema/schema.hpp"
#include "model/slurm_policy.hpp"

namespace rackcast {
namespace {

constexpr Bounds either_sign{-largest_setting, largest_setting};

Key weight_key(std::string_view name) { return key_of(name, ValueKind::number, from_zero).or_else(0.0); }

Key tally_key(std::string_view name) { return key_of(name, ValueKind::integer, from_zero); }

Key hosts_key() { return key_of("hosts", ValueKind::text).list().required(); }

ObjectSchema tres_schema(Bounds bounds, ValueKind memory_kind) {
  ObjectSchema schema;
  for (const std::string_view name : tres_names) {
    schema.keys.push_back(key_of(name, name == "mem" ? memory_kind : ValueKind::number, bounds));
  }
  return schema;
}

Key limits_key(std::string_view name) {
  static const ObjectSchema schema = tres_schema(from_zero, ValueKind::size);
  return object_key(name, schema);
}

const ObjectSchema& priority_schema() {
  static const ObjectSchema tres = tres_schema(either_sign, ValueKind::number);
  constexpr PriorityRules usual;
  static const ObjectSchema schema{
      {weight_key("weightAge"), weight_key("weightFairshare"), weight_key("weightJobSize"),
       weight_key("weightPartition"), weight_key("weightQos"), weight_key("weightAssoc"), weight_key("weightRecorded"),
       object_key("weightTres", tres),
       choice_key("unscaled", {{"weightPartition"}, {"weightQos"}, {"weightAssoc"}, {"weightTres"}}).list(),
       length_key("maxAge").or_else(in_ms(usual.max_age)),
       length_key("decayHalfLife", 0).or_else(in_ms(usual.decay_half_life)),
       length_key("calcPeriod").or_else(in_ms(usual.calc_period)),
       choice_key("fairShare", {{"tree", FairShareRule::tree}, {"classic", FairShareRule::classic}}).or_else("tree"),
       key_of("dampening", ValueKind::number, above_zero).or_else(1), flag_key("favorSmall", false),
       flag_key("smallRelativeToTime", false), flag_key("maxTres", false)}};
  return schema;
}

const ObjectSchema& partition_schema() {
  static const ObjectSchema billing = tres_schema(from_zero, ValueKind::number);
  static const ObjectSchema schema{
      {key_of("name", ValueKind::text).required(), hosts_key(), flag_key("default", false),
       flag_key("exclusive", false), tally_key("tier").or_else(1),
       key_of("jobFactor", ValueKind::number, from_zero).or_else(1), length_key("maxTime"), length_key("defaultTime"),
       key_of("qos", ValueKind::text),
       object_key("billing", billing).or_else(Json::of_object({{"cpu", Json::of_real(1)}}))}};
  return schema;
}

const ObjectSchema& qos_schema() {
  static const ObjectSchema schema{{key_of("name", ValueKind::text).required(), weight_key("priority"),
                                    key_of("usageFactor", ValueKind::number, from_zero).or_else(1),
                                    length_key("maxWall"), limits_key("total"), limits_key("perUser"),
                                    limits_key("perAccount")}};
  return schema;
}

void check_association(const Fields& association, const KeyPath& path, Findings& findings) {
  if (!association.has("user") || !association.has("parent")) return;
  findings.refuse(
      association.json(), path,
      "has both user and parent; a user hangs from its account, so give the parent in that account's entry");
}

const ObjectSchema& association_schema() {
  Key shares = key_of("shares", ValueKind::number, from_zero).or_else(1);
  shares.choices = {{"parent"}};
  static const ObjectSchema schema{
      .keys = {key_of("account", ValueKind::text).required(), key_of("user", ValueKind::text),
               key_of("parent", ValueKind::text), shares, key_of("priority", ValueKind::number, from_zero),
               tally_key("maxJobs"), limits_key("total")},
      .check = check_association};
  return schema;
}

void check_period(const Fields& period, const KeyPath& path, Findings& findings) {
  if (period.millis("end") >= period.millis("start")) return;
  findings.refuse(
      period["end"], path.member("end"),
      fmt("is {}, before its start, {}", iso_instant(period.millis("end")), iso_instant(period.millis("start"))));
}

}  // namespace

const ObjectSchema& slurm_backfill_schema() {
  constexpr BackfillRules usual;
  static const ObjectSchema schema{
      {length_key("interval").or_else(in_ms(usual.interval)), length_key("window", 0).or_else(in_ms(usual.window)),
       length_key("resolution").or_else(in_ms(usual.resolution)),
       key_of("maxJobTest", ValueKind::integer, from_one).or_else(static_cast<double>(usual.most_tested)),
       tally_key("maxJobUser").or_else(0.0), tally_key("maxJobPart").or_else(0.0),
       tally_key("maxJobStart").or_else(0.0)}};
  return schema;
}

ObjectSchema with_slurm_keys(ObjectSchema policy) {
  static const ObjectSchema reservation{.keys = {key_of("name", ValueKind::text), instant_key("start").required(),
                                                 instant_key("end").required(), hosts_key()},
                                        .check = check_period};
  static const ObjectSchema downtime{
      .keys = {instant_key("start").required(), instant_key("end").required(), hosts_key()}, .check = check_period};
  for (Key key : {object_key("priority", priority_schema()), object_key("partitions", partition_schema()).list(),
                  object_key("qos", qos_schema()).list(), object_key("associations", association_schema()).list(),
                  object_key("reservations", reservation).list(), object_key("downtime", downtime).list(),
                  instant_key("replayUntil")}) {
    policy.keys.push_back(std::move(key).only_for("slurm"));
  }
  return policy;
}

}  // namespace rackcast
