#include "twin/twin_json.hpp"

#include "base/text.hpp"
#include "io/json/json_writer.hpp"
#include "twin/verdict_text.hpp"

namespace rackcast {
namespace {

void put_judged_waits(JsonWriter& json, const JudgedWaits& waits) {
  json.begin_object().key("wait_mean_s").value(waits.wait_mean_s);
  json.key("wait_p50_s").value(waits.wait_p50_s).key("wait_p95_s").value(waits.wait_p95_s);
  json.key("bias").value(waits.bias).key("error_job").value(waits.error_job);
  json.key("error_class").value(waits.error_class).key("error_user").value(waits.error_user);
  json.key("error_period").value(waits.error_period).end_object();
}

void put_statement(JsonWriter& json, const Twin& twin, const TwinStatement& statement) {
  const TaskSplit& split = statement.split;
  json.key("fit_from").value(iso_instant(split.fit_from)).key("test_from").value(iso_instant(split.test_from));
  json.key("test_to").value(iso_instant(split.test_to));
  json.key("tasks_fit").value(split.fit.size()).key("tasks_test").value(split.test.size());
  json.key("tasks_impossible").value(twin.tasks_impossible).key("changes").list(statement.fitted.changes);
  for (const StatementRow& row : statement_rows) put_judged_waits(json.key(row.key), statement.*row.waits);
  json.key("spread").begin_list().value(statement.spread[0]).value(statement.spread[1]).end_list();
  json.key("verdict").value(verdict_name(statement.verdict));
}

}  // namespace

std::string twin_json(const Twin& twin) {
  const SlurmSite& site = twin.site;
  JsonWriter json;
  json.begin_object().key("hosts").value(site.hosts()).key("cores").value(site.total(&NodeKind::cores));
  json.key("gpus").value(site.total(&NodeKind::gpus)).key("partitions").begin_object();
  for (const auto& [name, hosts] : site.partitions) json.key(name).value(hosts);
  json.end_object().key("not_modelled").list(site.not_modelled);
  if (twin.statement) put_statement(json, twin, *twin.statement);
  return json.end_object().text() + "\n";
}

}  // namespace rackcast
