#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "base/huge_pages.hpp"
#include "base/random.hpp"
#include "base/units.hpp"
#include "model/prefetch.hpp"
#include "traces/workload_trace.hpp"

namespace rackcast {
namespace {

constexpr std::uint32_t left_out = UINT32_MAX;

// Neighbouring fragments with equal demand are taken together, so that the sum is the same whether or not the reader
// joined them.
double work_of(const Profile& profile) {
  double work = 0;
  Millis begin{0};
  for (std::size_t index = 0; index < profile.fragments().size(); ++index) {
    const Demand demand = profile.demand(index);
    if (index + 1 < profile.fragments().size() && profile.demand(index + 1) == demand) continue;
    work += (demand.cpu_mhz + demand.gpu_mhz) * in_ms(profile.fragments()[index].end - begin);
    begin = profile.fragments()[index].end;
  }
  return work;
}

std::vector<std::uint32_t> sampled_rows(const WorkloadTrace& trace, const TaskSelection& selection) {
  const std::size_t count = trace.order.size();
  std::vector<double> work(count);
  std::ranges::transform(trace.order, work.begin(), [&](std::uint32_t row) { return work_of(trace.profiles[row]); });
  // Three of ten equal tasks are 0.3 of the work, however the product is rounded.
  const long double wanted = std::accumulate(work.begin(), work.end(), 0.0L) * selection.sample_fraction * (1 - 1e-14L);
  std::vector<std::uint32_t> positions(count);
  std::ranges::iota(positions, 0U);
  std::mt19937_64 random(stream_seed(selection.seed, Chance::workload_sample));
  std::size_t drawn = 0;
  for (long double sum = 0; drawn < count && (drawn == 0 || sum < wanted); ++drawn) {
    // The distributions of <random> differ between libraries, so the draw is scaled by hand.
    const auto step = static_cast<std::size_t>((Int128{random()} * (count - drawn)) >> 64U);
    std::swap(positions[drawn], positions[drawn + step]);
    sum += work[positions[drawn]];
  }
  positions.resize(drawn);
  std::ranges::sort(positions);
  for (std::uint32_t& position : positions) position = trace.order[position];
  return positions;
}

template <std::size_t index>
void copy_cell(Task& task, const TaskRows& rows, std::size_t row) {
  constexpr TaskColumn known = task_columns[index];
  const Column& column = rows.numbers[index];
  if (known.to_task == nullptr || (column.integers.empty() && column.reals.empty())) return;
  if (const double value = column.number(row); value != static_cast<double>(not_given)) known.to_task(task, value);
}

// Expands to one inlined step for each column, since this runs for every task of a trace.
template <std::size_t... indexes>
void copy_cells(Task& task, const TaskRows& rows, std::size_t row, std::index_sequence<indexes...> /*columns*/) {
  (copy_cell<indexes>(task, rows, row), ...);
}

// `task` comes with its defaults, which stay where its row has no value.
void fill_task(Task& task, const WorkloadTrace& trace, std::size_t row, Millis time_zero,
               const TaskSelection& selection) {
  const TaskRows& rows = trace.rows;
  task.profile = trace.profiles[row];
  task.duration = task.profile.length();
  task.id = rows.ids.number(row);
  if (!rows.names.empty()) task.name = rows.names[row];
  copy_cells(task, rows, row, std::make_index_sequence<task_columns.size()>{});
  task.submission -= time_zero;
  if (task.deadline != never) task.deadline -= time_zero;
  if (selection.memory_unit == MemoryUnit::kb) task.memory_mib = (task.memory_mib + 500) / 1000;
  if (selection.defer_all) {
    task.deferrable = true;
    task.deadline = task.submission + 3 * task.duration;
  }
}

// `chosen` has the row of each task. The codes are given anew, in the order of first use among those tasks.
void add_label(TaskSet& set, const LabelColumn& label, const LabelCells& cells, std::span<const std::uint32_t> chosen) {
  if (cells.texts.empty()) return;
  std::vector<std::string>& texts = set.*label.texts;
  std::vector<std::int32_t> new_codes(cells.texts.size(), no_label);
  for (std::size_t task = 0; task < chosen.size(); ++task) {
    if (cells.codes[chosen[task]] == no_label) continue;
    const auto code = static_cast<std::size_t>(cells.codes[chosen[task]]);
    if (new_codes[code] == no_label) {
      new_codes[code] = static_cast<std::int32_t>(texts.size());
      texts.push_back(cells.texts[code]);
    }
    set.tasks[task].*label.code = new_codes[code];
  }
}

void add_children(TaskSet& set, const TaskRows& rows, std::span<const std::uint32_t> task_of_row) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
  for (const auto [parent, child] : rows.dependencies) {
    if (task_of_row[parent] != left_out && task_of_row[child] != left_out) {
      edges.emplace_back(task_of_row[parent], task_of_row[child]);
    }
  }
  if (edges.empty()) return;
  std::ranges::sort(edges);
  set.child_offsets.resize(set.tasks.size() + 1);
  for (const auto& [parent, child] : edges) {
    ++set.child_offsets[parent + 1];
    set.child_ids.push_back(id_at<TaskId>(child));
  }
  std::partial_sum(set.child_offsets.begin(), set.child_offsets.end(), set.child_offsets.begin());
}

}  // namespace

Workload select_tasks(const std::shared_ptr<const WorkloadTrace>& trace, const TaskSelection& selection) {
  const auto sample = selection.sample_fraction < 1 ? sampled_rows(*trace, selection) : std::vector<std::uint32_t>{};
  const std::span<const std::uint32_t> chosen = sample.empty() ? trace->order : sample;
  const Millis time_zero{trace->rows.submissions()[chosen.front()]};
  auto set = std::make_shared<TaskSet>();
  set->storage = trace;
  set->has_group_columns = trace->rows.has_group_columns;
  set->is_job_log = trace->rows.numbers[task_column("time_limit")].size() > 0 ||
                    trace->rows.numbers[task_column("node_count")].size() > 0;
  std::vector<std::uint32_t> task_of_row(trace->rows.ids.size(), left_out);
  for (std::uint32_t task = 0; task < chosen.size(); ++task) task_of_row[chosen[task]] = task;
  reserve_in_huge_pages(set->tasks, chosen.size());
  set->tasks.resize(chosen.size());
  // The tasks are filled in row order, since jumping about in one array is cheaper than in a dozen columns. Without
  // fetching them ahead, the benchmark tasks-100k takes 5 to 8% longer.
  constexpr std::size_t rows_ahead = 16;
  for (std::size_t row = 0; row < task_of_row.size(); ++row) {
    if (row + rows_ahead < task_of_row.size() && task_of_row[row + rows_ahead] != left_out) {
      const Task& soon = set->tasks[task_of_row[row + rows_ahead]];
      prefetch_task(soon);
      __builtin_prefetch(&soon.cpu_capacity_mhz);
    }
    if (task_of_row[row] != left_out) fill_task(set->tasks[task_of_row[row]], *trace, row, time_zero, selection);
  }
  for (std::size_t label = 0; label < label_columns.size(); ++label) {
    add_label(*set, label_columns[label], trace->rows.labels[label], chosen);
  }
  add_children(*set, trace->rows, task_of_row);
  return {.tasks = std::move(set), .time_zero = time_zero, .memory_unit = selection.memory_unit};
}

}  // namespace rackcast
