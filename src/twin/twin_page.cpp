#include "twin/twin_page.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "results/report/page.hpp"
#include "twin/twin_json.hpp"
#include "twin/verdict_text.hpp"

namespace rackcast {
namespace {

JsonWriter& put_wait_sums(JsonWriter& json, const WaitSums& sums) {
  json.key("tasks").value(sums.tasks).key("recorded_s").value(sums.recorded_s);
  return json.key("twin_s").value(sums.predicted_s);
}

// A page has room for the groups with the most waiting, recorded or simulated.
void put_named_groups(JsonWriter& json, std::vector<TestedGroup> groups) {
  constexpr std::size_t most_groups = 5000;
  json.begin_object().key("count").value(groups.size()).key("groups").begin_list();
  std::ranges::stable_sort(groups, std::greater{}, [](const TestedGroup& group) {
    return std::max(group.sums.recorded_s, group.sums.predicted_s);
  });
  groups.resize(std::min(groups.size(), most_groups));
  for (const TestedGroup& group : groups) {
    put_wait_sums(json.begin_object().key("name").value(page_label(group.name)), group.sums).end_object();
  }
  json.end_list().end_object();
}

}  // namespace

void write_twin_page(const Twin& twin, const TwinStatement& statement, const Warnings& warnings,
                     const std::filesystem::path& file) {
  constexpr std::size_t longest_note = 2000;
  JsonWriter json = begin_page("twin", twin.site.name, {.count = warnings.all().size()});
  json.key("statement").raw(twin_json(twin)).key("verdict_text").value(verdict_sentences(statement));
  json.key("notes").begin_list();
  for (const std::string& note : statement_notes(twin, statement)) json.value(page_label(note, longest_note));
  json.end_list().key("rows").begin_list();
  for (const StatementRow& row : statement_rows) json.begin_list().value(row.key).value(row.label).end_list();
  json.end_list().key("stretch_s").value(in_seconds(statement.stretch)).key("by_time").begin_list();
  for (const TestedGroup& group : statement.by_time) {
    put_wait_sums(json.begin_object().key("start_s").value(in_seconds(group.start)), group.sums).end_object();
  }
  json.end_list();
  put_named_groups(json.key("by_class"), statement.by_class);
  put_named_groups(json.key("by_user"), statement.by_user);
  write_page(std::move(json), file);
}

}  // namespace rackcast
