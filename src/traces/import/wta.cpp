#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <utility>

#include "base/text.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "traces/cells.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {
namespace {

// The workflow and the id of a task.
using WtaKey = std::pair<std::int64_t, std::int64_t>;

constexpr double wta_unknown = -1;
constexpr CellRule wta_time_rule{CellKind::time, wta_unknown, time_rule.most, false, "milliseconds, or -1 for unknown"};
constexpr CellRule wta_runtime_rule{CellKind::duration, wta_unknown, duration_rule.most, false,
                                    "at most 1,000 years in milliseconds, or -1 for unknown"};
constexpr CellRule wta_cores_rule{CellKind::number, wta_unknown, INT32_MAX, false,
                                  "a number of cores, or -1 for unknown"};

// Ids are often hashes of 60 bits, which a double would have rounded.
void make_wta_ids(Column& column, const CellChecker& checker, std::optional<std::int64_t> fallback = {}) {
  const double most = column.reals.empty() ? 0x1p63 : 0x1p53;
  checker.make_integers(column, {CellKind::number, -most, most, true, "a whole number, in a column of 64-bit integers"},
                        fallback);
}

// Knows the tasks of a trace by their ids. Most traces give each task an id of its own, but some count from 0 in
// every workflow, and there a task is known by its workflow and its id.
class WtaTasks {
 public:
  explicit WtaTasks(const ColumnSource& table) : table_(table), ids_(CellChecker(table).read_flat("id")) {
    make_wta_ids(ids_, CellChecker(table));
    std::optional<std::size_t> repeat = index_rows();
    if (repeat && table.has("workflow_id")) {
      workflows_ = workflow_ids();
      repeat = index_rows();
    }
    if (repeat) CellChecker(table).refuse(ids_, *repeat, "different from the id of every earlier task of its workflow");
  }

  // The workflow of each row. Tasks without a workflow all have the same id.
  [[nodiscard]] std::vector<std::int64_t> workflow_ids() const {
    if (!table_.has("workflow_id")) return std::vector<std::int64_t>(table_.rows());
    Column workflows = CellChecker(table_).read_flat("workflow_id");
    make_wta_ids(workflows, CellChecker(table_), -1);
    return std::move(workflows.integers);
  }

  [[nodiscard]] std::string name(std::size_t row) const {
    return workflows_.empty() ? ids_.text(row) : fmt("{}/{}", workflows_[row], ids_.text(row));
  }

  // The row of the task that the task in `row` means by `id`.
  [[nodiscard]] std::optional<std::size_t> find(std::size_t row, std::int64_t id) const {
    const auto found = rows_.find(key(row, id));
    return found == rows_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  [[nodiscard]] WtaKey key(std::size_t row, std::int64_t id) const {
    return {workflows_.empty() ? 0 : workflows_[row], id};
  }

  // Stops at the first row whose key an earlier row has, and returns it.
  std::optional<std::size_t> index_rows() {
    rows_.clear();
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      if (!rows_.try_emplace(key(row, ids_.integers[row]), row).second) return row;
    }
    return std::nullopt;
  }

  const ColumnSource& table_;
  Column ids_;
  std::vector<std::int64_t> workflows_;  // Empty if the ids are unique without them.
  boost::unordered_flat_map<WtaKey, std::size_t> rows_;
};

// A task without a time of submission is submitted with the first task of its workflow that has one.
void fill_wta_submissions(std::vector<double>& submissions_ms, const WtaTasks& tasks) {
  const auto is_unknown = [](double time_ms) { return time_ms < 0; };
  if (std::ranges::none_of(submissions_ms, is_unknown)) return;
  const std::vector<std::int64_t> workflows = tasks.workflow_ids();
  boost::unordered_flat_map<std::int64_t, double> firsts_ms;
  for (std::size_t row = 0; row < workflows.size(); ++row) {
    double& first_ms = firsts_ms.try_emplace(workflows[row], wta_unknown).first->second;
    if (is_unknown(submissions_ms[row])) continue;
    first_ms = is_unknown(first_ms) ? submissions_ms[row] : std::min(first_ms, submissions_ms[row]);
  }
  for (std::size_t row = 0; row < workflows.size(); ++row) {
    if (is_unknown(submissions_ms[row])) submissions_ms[row] = firsts_ms[workflows[row]];
  }
}

// `positions` has the place of each row among the imported tasks, and nothing for a row that was skipped. The child
// of a skipped task waits for that task's parents, so that the order of the workflow holds.
void add_wta_parents(const ColumnSource& table, const CellChecker& checker, const WtaTasks& tasks,
                     std::span<const std::optional<std::uint32_t>> positions, ImportedWorkload& workload,
                     Warnings& warnings) {
  Column parents = table.read("parents");
  make_lists(parents);
  make_wta_ids(parents, checker);
  std::size_t dropped = 0;
  std::int64_t first_dropped = 0;
  std::vector<std::size_t> rows_to_follow;
  for (std::size_t child = 0; child < table.rows(); ++child) {
    if (!positions[child]) continue;
    boost::unordered_flat_set<std::size_t> skipped_ancestors;
    for (rows_to_follow.push_back(child); !rows_to_follow.empty();) {
      const std::size_t row = rows_to_follow.back();
      rows_to_follow.pop_back();
      for (std::size_t index = parents.list_offsets[row]; index < parents.list_offsets[row + 1]; ++index) {
        const std::optional<std::size_t> parent = tasks.find(row, parents.integers[index]);
        if (!parent) {
          if (row == child && dropped++ == 0) first_dropped = parents.integers[index];
        } else if (positions[*parent]) {
          workload.add_dependency(*positions[*parent], *positions[child]);
        } else if (skipped_ancestors.insert(*parent).second) {
          rows_to_follow.push_back(*parent);
        }
      }
    }
  }
  if (dropped == 0) return;
  warnings.add({table.file()},
               fmt("dropped {} that the trace does not have, first {}", count_of(dropped, "parent"), first_dropped));
}

}  // namespace

void read_wta(const std::filesystem::path& folder, ImportedWorkload& workload, const Reporter& reporter) {
  const std::filesystem::path parts = folder / "tasks" / "schema-1.0";
  if (std::error_code error; !std::filesystem::is_directory(parts, error)) {
    throw InputError({folder.string()},
                     "a trace of the Workflow Trace Archive is a folder with tasks/schema-1.0 in it");
  }
  const ParquetReader table(parts);
  for (const char* name : {"id", "ts_submit", "runtime", "resource_amount_requested"}) table.require(name);
  const WtaTasks tasks(table);
  const CellChecker checker(table, 0, [&](std::size_t row) { return tasks.name(row); });
  std::vector<double> submissions_ms = checker.reals("ts_submit", wta_time_rule, wta_unknown);
  const std::vector<double> runtimes_ms = checker.reals("runtime", wta_runtime_rule, wta_unknown);
  const std::vector<double> cores = checker.reals("resource_amount_requested", wta_cores_rule, wta_unknown);
  fill_wta_submissions(submissions_ms, tasks);

  const Place place{table.file()};
  const auto cores_per_node = static_cast<double>(workload.options().cores_per_node.value_or(INT32_MAX));
  ImportAccount& account = workload.account();
  account.records = table.rows();
  std::vector<std::optional<std::uint32_t>> positions(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    throw_if_stopped(reporter.stop);
    if (runtimes_ms[row] < 0 || submissions_ms[row] < 0) {
      ++account.skipped[runtimes_ms[row] < 0 ? "no run time" : "no submit time"];
      continue;
    }
    JobRecord job{
        .name = tasks.name(row), .submission_ms = submissions_ms[row], .duration_ms = std::max(runtimes_ms[row], 1.0)};
    job.spread_over_nodes(cores[row] > 0 ? cores[row] : 1, cores_per_node);
    positions[row] = static_cast<std::uint32_t>(account.made);
    workload.add(job, place);
  }
  add_wta_parents(table, checker, tasks, positions, workload, reporter.warnings);
}

}  // namespace rackcast
