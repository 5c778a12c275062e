#include "twin/site/dumps.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/text_file.hpp"
#include "io/text/typed_table.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast {
namespace {

constexpr std::size_t largest_dump_bytes = std::size_t{64} << 20U;

// A dump, whose cells are found by the names of its known columns.
class Dump {
 public:
  // `command` is what follows `sacctmgr -P show` to make the file.
  Dump(const std::filesystem::path& file, std::vector<TableColumn> columns, std::string_view command,
       const Reporter& reporter)
      : file_(std::make_shared<const std::string>(file.string())),
        columns_(std::move(columns)),
        table_(table_of(file, columns_, command, reporter)) {}

  [[nodiscard]] std::size_t rows() const { return table_.rows(); }
  [[nodiscard]] Json::Origin origin(std::size_t row) const {
    return {file_, static_cast<std::uint32_t>(table_.place(row).line), 0};
  }

  // Its text is empty if the dump lacks the column.
  [[nodiscard]] SlurmValue cell(std::size_t row, std::string_view name) const {
    const std::size_t column = column_named(name);
    return {table_.heading(column), std::string(table_.text(row, column)), origin(row)};
  }
  [[nodiscard]] SlurmValue name(std::size_t row, std::string_view column) const {
    SlurmValue value = cell(row, column);
    if (value.text.empty()) value.refuse("every row must have one");
    return value;
  }
  [[nodiscard]] std::optional<double> number(std::size_t row, std::string_view name) const {
    return table_.number(row, column_named(name));
  }
  [[nodiscard]] std::optional<Millis> time(std::size_t row, std::string_view name) const {
    const std::size_t column = column_named(name);
    if (is_any_word(table_.text(row, column), {"Unknown", "None"})) return std::nullopt;
    const std::optional<Millis> time = table_.time(row, column, one_second);
    // A spreadsheet's day numbers would pass for seconds since 1970.
    if (time > Millis{0} && time < 2 * one_day && table_.holds_number(row, column)) {
      table_.refuse(row, column, "it must be a time such as 2025-03-12T17:35:17");
    }
    return time;
  }

 private:
  static TypedTable table_of(const std::filesystem::path& file, const std::vector<TableColumn>& columns,
                             std::string_view command, const Reporter& reporter) {
    std::string text = without_byte_order_mark(read_bytes(file, largest_dump_bytes), file.string());
    try {
      return {std::move(text), file.string(), columns, reporter.warnings, UnknownColumns::warn, reporter.stop};
    } catch (const InputError& error) {
      throw error.followed_by(fmt("; make the file with: sacctmgr -P show {}", command));
    }
  }

  [[nodiscard]] std::size_t column_named(std::string_view name) const {
    const auto found = std::ranges::find(columns_, name, &TableColumn::name);
    invariant(found != columns_.end(), "a dump is asked only for its known columns");
    return static_cast<std::size_t>(found - columns_.begin());
  }

  std::shared_ptr<const std::string> file_;
  std::vector<TableColumn> columns_;
  TypedTable table_;
};

bool is_given(const SlurmValue& cell) { return !cell.text.empty() && !cell.is_unlimited(); }

void add_count(std::vector<JsonMember>& keys, std::string key, const SlurmValue& cell) {
  if (is_given(cell)) keys.push_back({std::move(key), Json::of_integer(cell.integer()).at(cell.origin)});
}

// Joins a limit on jobs and one on resources, such as `cpu=64,mem=62.50G,gres/gpu=2`.
void add_amounts(std::vector<JsonMember>& keys, std::string key, const SlurmValue& jobs, const SlurmValue& resources,
                 NotModelled& not_modelled) {
  constexpr double bytes_per_mib = 0x1p20;
  std::vector<JsonMember> of_jobs;
  add_count(of_jobs, "jobs", jobs);
  Json amounts = Json::of_object(std::move(of_jobs));
  for (const SlurmValue& part : resources.parts()) {
    if (part.is_unlimited()) continue;
    const std::optional<double> written = parse_slurm_amount(to_upper(part.text), 1024);
    if (!written) resources.refuse("it must be a list such as cpu=64,mem=62.50G,gres/gpu=2");
    const std::optional<std::string_view> resource = amount_key_of(part.key);
    if (!resource) {
      not_modelled.add(part);
      continue;
    }
    // Slurm counts memory in MiB unless it gives a prefix.
    const double amount = resource == "mem" && part.text.back() > '9' ? *written / bytes_per_mib : *written;
    if (amount > 1e15) resources.refuse(fmt("its {} is too large", *resource));
    amounts = amounts.with(*resource, Json::of_integer(std::llround(amount)).at(resources.origin));
  }
  if (!amounts.members().empty()) keys.push_back({std::move(key), std::move(amounts)});
}

// The manual's commands do not ask for these limits, but a dump with all columns has them.
std::vector<TableColumn> with_limits_on_time(std::vector<TableColumn> columns) {
  columns.insert(columns.end(), {{"GrpTRESMins"}, {"GrpTRESRunMins"}, {"GrpWall"}});
  return columns;
}

void report_limits_on_time(const Dump& dump, std::size_t row, NotModelled& not_modelled) {
  for (const TableColumn& column : with_limits_on_time({})) {
    if (const SlurmValue cell = dump.cell(row, column.name); is_given(cell)) not_modelled.add(cell);
  }
}

Json association_in_row(const Dump& dump, std::size_t row, NotModelled& not_modelled) {
  std::vector<JsonMember> keys{{"account", dump.name(row, "Account").as_json()}};
  if (const SlurmValue user = dump.cell(row, "User"); !user.text.empty()) {
    keys.push_back({"user", user.as_json()});
  } else if (const SlurmValue parent = dump.cell(row, "ParentName"); !parent.text.empty()) {
    keys.push_back({"parent", parent.as_json()});
  }
  // The number is the one under which Slurm stores the word.
  if (const SlurmValue shares = dump.cell(row, "Share"); is_any_word(shares.text, {"parent", "2147483647"})) {
    keys.push_back({"shares", Json::of_text("parent")});
  } else {
    add_count(keys, "shares", shares);
  }
  add_count(keys, "priority", dump.cell(row, "Priority"));
  add_count(keys, "maxJobs", dump.cell(row, "MaxJobs"));
  add_amounts(keys, "total", dump.cell(row, "GrpJobs"), dump.cell(row, "GrpTRES"), not_modelled);
  report_limits_on_time(dump, row, not_modelled);
  return Json::of_object(std::move(keys)).at(dump.origin(row));
}

Json qos_in_row(const Dump& dump, std::size_t row, NotModelled& not_modelled) {
  std::vector<JsonMember> keys{{"name", dump.name(row, "Name").as_json()}};
  add_count(keys, "priority", dump.cell(row, "Priority"));
  if (const std::optional<double> factor = dump.number(row, "UsageFactor"); factor.value_or(1) != 1) {
    if (factor < 0) dump.cell(row, "UsageFactor").refuse("it must be at least 0");
    keys.push_back({"usageFactor", Json::of_real(factor.value_or(1)).at(dump.origin(row))});
  }
  if (const SlurmValue wall = dump.cell(row, "MaxWall"); is_given(wall)) {
    keys.push_back({"maxWall", length_json(wall.time().value()).at(wall.origin)});
  }
  add_amounts(keys, "total", dump.cell(row, "GrpJobs"), dump.cell(row, "GrpTRES"), not_modelled);
  add_amounts(keys, "perUser", dump.cell(row, "MaxJobsPU"), dump.cell(row, "MaxTRESPU"), not_modelled);
  add_amounts(keys, "perAccount", dump.cell(row, "MaxJobsPA"), dump.cell(row, "MaxTRESPA"), not_modelled);
  not_modelled.add_flags(dump.cell(row, "Flags"), {"OverPartQOS"});
  report_limits_on_time(dump, row, not_modelled);
  return Json::of_object(std::move(keys)).at(dump.origin(row));
}

std::vector<TableColumn> with_nodes_and_times(std::vector<TableColumn> columns) {
  columns.insert(columns.end(), {{"NodeName", true, {"Node Name", "NodeList", "Nodes"}},
                                 {"TimeStart", true, {"Time Start", "Start"}},
                                 {"TimeEnd", true, {"Time End", "End"}}});
  return columns;
}

// The stretches of time for which the rows of a dump take some nodes, each under the `Name` of its row if `is_named`.
Json stretches_in(const Dump& dump, bool is_named, const SiteNodes& nodes, std::optional<Millis> log_end,
                  const Reporter& reporter) {
  std::vector<Json> stretches;
  NameBudget budget;
  std::optional<SlurmValue> first_unknown;
  for (std::size_t row = 0; row < dump.rows(); ++row) {
    throw_if_stopped(reporter.stop);
    const std::optional<Millis> start = dump.time(row, "TimeStart");
    const std::optional<Millis> given_end = dump.time(row, "TimeEnd");
    if (!start) dump.cell(row, "TimeStart").refuse("it must be a time such as 2025-03-12T17:35:17");
    if (given_end && given_end < start) dump.cell(row, "TimeEnd").refuse("it is before the start of its row");
    const SlurmValue list = dump.cell(row, "NodeName");
    const NodeSubset taken = nodes.named_in(list, budget, [&](std::string_view name) {
      if (!first_unknown) first_unknown = {list.key, std::string(name), list.origin};
    });
    const Millis end = given_end.value_or(log_end.value_or(*start));
    if (taken.empty() || end <= *start) continue;
    std::vector<JsonMember> keys{{"start", Json::of_text(iso_instant(*start))},
                                 {"end", Json::of_text(iso_instant(end))},
                                 {"hosts", nodes.hosts_json(taken)}};
    if (is_named) keys.insert(keys.begin(), {"name", Json::of_text(dump.name(row, "Name").text)});
    stretches.push_back(Json::of_object(std::move(keys)).at(dump.origin(row)));
  }
  if (first_unknown) {
    reporter.warnings.add(first_unknown->place(), fmt("slurm.conf lacks the node {}; all such nodes are left out",
                                                      in_quotes(first_unknown->text)));
  }
  return Json::of_list(std::move(stretches));
}

}  // namespace

Json read_associations(const std::filesystem::path& file, NotModelled& not_modelled, const Reporter& reporter) {
  const Dump dump(file,
                  with_limits_on_time({{"Account", true},
                                       {"User", true},
                                       {"ParentName", false, {"Parent Name", "Par Name", "Parent"}},
                                       {"Partition"},
                                       {"Share", false, {"Shares", "Fairshare"}},
                                       {"Priority"},
                                       {"GrpJobs"},
                                       {"GrpTRES"},
                                       {"MaxJobs"}}),
                  "associations format=Account,User,ParentName,Partition,Share,Priority,GrpJobs,GrpTRES,MaxJobs",
                  reporter);
  std::vector<Json> associations;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> partitions_seen;
  for (std::size_t row = 0; row < dump.rows(); ++row) {
    throw_if_stopped(reporter.stop);
    const SlurmValue account = dump.name(row, "Account");
    const SlurmValue partition = dump.cell(row, "Partition");
    std::set<std::string>& seen = partitions_seen[{account.text, dump.cell(row, "User").text}];
    if (!seen.insert(partition.text).second) {
      account.refuse(
          "an earlier row has this association too; if the database serves several clusters, add cluster=NAME "
          "to the sacctmgr command");
    }
    if (!partition.text.empty()) not_modelled.add(partition);
    if (seen.size() == 1) associations.push_back(association_in_row(dump, row, not_modelled));
  }
  return Json::of_list(std::move(associations));
}

Json read_qos(const std::filesystem::path& file, NotModelled& not_modelled, const Reporter& reporter) {
  const Dump dump(file,
                  with_limits_on_time({{"Name", true},
                                       {"Priority"},
                                       {"UsageFactor"},
                                       {"Flags"},
                                       {"GrpJobs"},
                                       {"GrpTRES"},
                                       {"MaxJobsPU", false, {"MaxJobsPerUser"}},
                                       {"MaxTRESPU", false, {"MaxTRESPerUser"}},
                                       {"MaxJobsPA", false, {"MaxJobsPerAccount"}},
                                       {"MaxTRESPA", false, {"MaxTRESPerAccount"}},
                                       {"MaxWall"}}),
                  "qos format=Name,Priority,UsageFactor,Flags,GrpJobs,GrpTRES,MaxJobsPU,MaxTRESPU,MaxJobsPA,MaxTRESPA,"
                  "MaxWall",
                  reporter);
  std::vector<Json> listed;
  std::set<std::string> names;
  for (std::size_t row = 0; row < dump.rows(); ++row) {
    throw_if_stopped(reporter.stop);
    const SlurmValue name = dump.name(row, "Name");
    if (!names.insert(name.text).second) name.refuse("an earlier row has this QOS too");
    listed.push_back(qos_in_row(dump, row, not_modelled));
  }
  return Json::of_list(std::move(listed));
}

Json read_reservations(const std::filesystem::path& file, const SiteNodes& nodes, std::optional<Millis> log_end,
                       NotModelled& not_modelled, const Reporter& reporter) {
  const Dump dump(file, with_nodes_and_times({{"Name", true}, {"Flags"}}),
                  "reservations start=A end=B format=Name,Start,End,NodeName,Flags", reporter);
  for (std::size_t row = 0; row < dump.rows(); ++row) {
    not_modelled.add_flags(dump.cell(row, "Flags"), {"FLEX", "OVERLAP", "MAGNETIC", "TIME_FLOAT"});
  }
  return stretches_in(dump, true, nodes, log_end, reporter);
}

Json read_events(const std::filesystem::path& file, const SiteNodes& nodes, std::optional<Millis> log_end,
                 const Reporter& reporter) {
  const Dump dump(file, with_nodes_and_times({{"State"}}),
                  "events event=node start=A end=B format=NodeName,Start,End,State", reporter);
  return stretches_in(dump, false, nodes, log_end, reporter);
}

}  // namespace rackcast
