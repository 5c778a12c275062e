#include "traces/traces.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "base/text.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "io/parquet/parquet_writer.hpp"
#include "io/text/text_file.hpp"
#include "support/scratch.hpp"

namespace rackcast::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct FragmentTable {
  std::vector<std::int32_t> ids;
  std::vector<std::int64_t> durations;
  std::vector<double> cpu;
  std::vector<double> gpu;
};

struct RandomTrace {
  std::vector<std::int32_t> ids;
  std::vector<std::int64_t> submissions;
  FragmentTable fragments;
};

// Stretches of rows that are long or short, steady or changing, with and without rows of no length.
RandomTrace random_trace(std::uint64_t seed, std::size_t rows) {
  std::mt19937_64 random(seed);
  const auto below = [&](std::uint64_t bound) { return static_cast<std::int32_t>(random() % bound); };
  RandomTrace trace;
  for (std::int32_t id = -20; id < 40; ++id) {
    trace.ids.push_back(id * (seed % 2 == 0 ? 1 : 1 << 24));
    trace.submissions.push_back(std::int64_t{below(20)} << (below(3) * 15));
  }
  std::ranges::shuffle(trace.ids, random);
  FragmentTable& table = trace.fragments;
  while (table.ids.size() < rows) {
    const std::int32_t id = below(50) == 0 ? 777 : trace.ids[below(trace.ids.size())];
    const std::int32_t levels = 1 + below(3);
    const std::int32_t lengths = 1 + below(3);
    const std::int32_t shortest = below(12) == 0 ? 0 : 300;
    const bool uses_gpu = seed % 3 == 0 && below(8) == 0;
    for (std::int32_t left = 1 + below(below(4) == 0 ? 9000 : 4); left > 0; --left) {
      table.ids.push_back(id);
      table.durations.push_back(shortest + below(lengths));
      table.cpu.push_back(below(levels) * 1000.5);
      table.gpu.push_back(uses_gpu ? below(2) * 7.0 : 0);
    }
  }
  return trace;
}

void write_random_trace(const RandomTrace& trace, const std::filesystem::path& folder) {
  const std::vector<std::int64_t> ones(trace.ids.size(), 1);
  ParquetWriter tasks(folder / "tasks.parquet", {{"id", ColumnType::int32},
                                                 {"submission_time", ColumnType::timestamp},
                                                 {"cpu_count"},
                                                 {"cpu_capacity"},
                                                 {"mem_capacity"}});
  const ColumnView one{std::span(ones)};
  tasks.append(std::vector<ColumnView>{{std::span(trace.ids)}, {std::span(trace.submissions)}, one, one, one},
               ones.size());
  tasks.finish();
  const FragmentTable& table = trace.fragments;
  ParquetWriter fragments(folder / "fragments.parquet", {{"id", ColumnType::int32},
                                                         {"duration"},
                                                         {"cpu_usage", ColumnType::float64},
                                                         {"gpu_usage", ColumnType::float64, true}});
  fragments.append(
      std::vector<ColumnView>{
          {std::span(table.ids)}, {std::span(table.durations)}, {std::span(table.cpu)}, {std::span(table.gpu)}},
      table.ids.size());
  fragments.finish();
}

using PlainFragment = std::tuple<std::int64_t, double, double>;
using PlainTask = std::tuple<std::int64_t, std::int32_t, std::vector<PlainFragment>>;

// The twin of the reader: row by row, with a map and a sort by comparison.
std::vector<PlainTask> read_plainly(const RandomTrace& trace, bool joins_equal) {
  const FragmentTable& table = trace.fragments;
  std::map<std::int32_t, std::vector<PlainFragment>> profiles;
  for (std::size_t row = 0; row < table.ids.size(); ++row) {
    std::vector<PlainFragment>& profile = profiles[table.ids[row]];
    if (table.durations[row] == 0) continue;
    const auto [end, cpu, gpu] = profile.empty() ? PlainFragment{0, -1, -1} : profile.back();
    if (joins_equal && cpu == table.cpu[row] && gpu == table.gpu[row]) profile.pop_back();
    profile.emplace_back(end + table.durations[row], table.cpu[row], table.gpu[row]);
  }
  std::vector<PlainTask> tasks;
  for (std::size_t row = 0; row < trace.ids.size(); ++row) {
    const std::int32_t id = trace.ids[row];
    if (profiles.contains(id)) tasks.emplace_back(trace.submissions[row], id, profiles[id]);
  }
  std::ranges::stable_sort(tasks, {}, [](const PlainTask& task) { return std::get<0>(task); });
  return tasks;
}

std::vector<PlainTask> plain_tasks(const Workload& workload) {
  std::vector<PlainTask> tasks;
  for (const Task& task : workload.tasks->tasks) {
    std::vector<PlainFragment> profile;
    bool uses_gpu = false;
    for (std::size_t index = 0; index < task.profile.fragments().size(); ++index) {
      const Demand demand = task.profile.demand(index);
      profile.emplace_back(task.profile.fragments()[index].end.count(), demand.cpu_mhz, demand.gpu_mhz);
      uses_gpu = uses_gpu || demand.gpu_mhz > 0;
    }
    EXPECT_EQ(task.profile.uses_gpu(), uses_gpu);
    tasks.emplace_back((workload.time_zero + task.submission).count(), task.id, std::move(profile));
  }
  return tasks;
}

std::vector<std::int32_t> task_ids(const Workload& workload) {
  std::vector<std::int32_t> ids;
  for (const Task& task : workload.tasks->tasks) ids.push_back(task.id);
  return ids;
}

class Traces : public ::testing::Test {
 protected:
  static constexpr std::string_view task_header = "id,submission_time,cpu_count,cpu_capacity,mem_capacity";
  static constexpr std::string_view fragment_header = "id,duration,cpu_usage\n";

  // `tasks` goes on from the header of the required columns.
  WorkloadRequest csv(std::string_view tasks, std::string_view fragments) {
    const std::filesystem::path folder = fmt("w{}", ++folders_);
    scratch.write(folder / "tasks.csv", fmt("{}{}", task_header, tasks));
    scratch.write(folder / "fragments.csv", fmt("{}{}", fragment_header, fragments));
    return {.folder = scratch.path() / folder};
  }

  std::string refusal(const WorkloadRequest& request) {
    return refusal_of([&] { std::ignore = store.workload(request); });
  }

  WorkloadRequest equal_tasks(int count) {
    std::string tasks = "\n";
    std::string fragments;
    for (int id = 0; id < count; ++id) {
      tasks += fmt("{},{},1,100,1\n", id, 1000 * id);
      fragments += fmt("{0},700,0.1\n{0},300,0.1\n", id);
    }
    return csv(tasks, fragments);
  }

  Scratch scratch;
  ThreadPool pool{3};
  Warnings warnings;
  TraceStore store{pool, warnings};

 private:
  int folders_ = 0;
};

void expect_as_plain(std::uint64_t seed, std::size_t rows) {
  const Scratch scratch;
  const RandomTrace trace = random_trace(seed, rows);
  write_random_trace(trace, scratch.path());
  std::set<std::vector<std::string>> all_warnings;
  for (const bool keeps_equal : {false, true}) {
    ThreadPool pool(keeps_equal == (seed % 2 == 0) ? 1 : 4);
    Warnings warnings;
    TraceStore store(pool, warnings);
    const Workload workload = store.workload({.folder = scratch.path(), .keeps_equal_fragments = keeps_equal});
    EXPECT_TRUE(plain_tasks(workload) == read_plainly(trace, !keeps_equal)) << "seed " << seed;
    all_warnings.insert(warnings.all());
  }
  EXPECT_EQ(all_warnings.size(), 1U);
}

#ifdef RACKCAST_SANITIZED
constexpr std::uint64_t trace_seeds = 3;
#else
constexpr std::uint64_t trace_seeds = 12;
#endif

TEST(TraceReference, AgreesOnRandomTraces) {
  for (std::uint64_t seed = 0; seed < trace_seeds; ++seed) expect_as_plain(seed, seed % 5 == 1 ? 20 : 30'000);
}

TEST(TraceReference, AgreesAcrossRowGroupRanges) {
  for (std::uint64_t seed = 0; seed < trace_seeds; seed += 10) expect_as_plain(seed, 280'000 + seed * 26'000);
}

TEST_F(Traces, NamesTheFirstBadRowWithAnyThreads) {
  RandomTrace trace = random_trace(1, 280'000);
  trace.fragments.cpu[200'000] = std::nan("");
  trace.fragments.durations[262'200] = -1;
  write_random_trace(trace, scratch.path());
  EXPECT_THAT(
      refusal({.folder = scratch.path()}),
      HasSubstr(fmt("fragments.parquet: row 200001: cpu_usage of task {} is NaN", trace.fragments.ids[200'000])));
}

TEST_F(Traces, RefusesOrReadsAFileWithAnyByteDamaged) {
  write_random_trace(random_trace(1, 5), scratch.path());
  const std::string bytes = read_bytes(scratch.path() / "tasks.parquet");
  std::size_t refused = 0;
  for (std::size_t position = 0; position < bytes.size(); position += trace_seeds < 10 ? 7 : 2) {
    std::string damaged = bytes;
    damaged[position] = static_cast<char>(damaged[position] ^ (1 + position * 37 % 255));
    scratch.write("tasks.parquet", damaged);
    const std::string message =
        refusal_of([&] { std::ignore = TraceStore(pool, warnings).workload({scratch.path()}); });
    if (message == "accepted") continue;
    EXPECT_THAT(message, HasSubstr("tasks.parquet"));
    ++refused;
  }
  EXPECT_GT(refused, 20U);
}

TEST_F(Traces, RefusesASchemaThatWouldOverflowTheStack) {
  constexpr int levels = 200'000;
  std::string footer = "\x15\x02\x19\xFC\xC0\x9A\x0C";  // Version 1, and a list of that many structs.
  for (int level = 0; level < levels; ++level) footer += std::string("\x48\x01g\x15\x02") + '\0';
  footer += '\0';
  const auto size = static_cast<std::uint32_t>(footer.size());
  const auto file = scratch.write(
      "deep.parquet", fmt("PAR1{}{}PAR1", footer, std::string_view(reinterpret_cast<const char*>(&size), 4)));
  EXPECT_THAT(refusal_of([&] { ParquetReader{file}; }), HasSubstr("nested more than 100 levels"));
}

TEST_F(Traces, ReadsEveryColumn) {
  const Workload workload = store.workload(csv(
      ",name,duration,gpu_count,deferrable,deadline,node_count,time_limit,partition,recorded_wait,parents,children\n"
      "7,2024-03-01 00:00:05,4,8000,2048.9,late,5000,2,TRUE,2024-03-01T02:00:00+01:00,3,60000,gpu,9,9 8,\n"
      "8,1709251200000,1,10,1,,,,,-1,,,,,,7\n"
      "9,1709251200000.9,1,10,1,,NA,,no,,,,cpu,,[],\"[7, 8]\"\n",
      "7,1000.9,5\n8,0,5\n9,40,5\n7,4000,6\n"));
  ASSERT_THAT(task_ids(workload), ElementsAre(8, 9, 7));
  EXPECT_EQ(workload.time_zero, Millis{1'709'251'200'000});
  const TaskSet& set = *workload.tasks;
  const Task& late = set.tasks[2];
  EXPECT_EQ(
      std::tuple(late.name, late.cpu_count, late.cpu_capacity_mhz, late.memory_mib, late.gpu_count, late.node_count),
      std::tuple("late", 4, 8000, 2048, 2, 3));
  EXPECT_EQ(std::tuple(late.submission, late.profile.length(), late.deadline, late.time_limit, late.recorded_wait),
            std::tuple(Millis{5000}, Millis{5000}, one_hour, Millis{60'000}, Millis{9}));
  EXPECT_TRUE(late.deferrable);
  EXPECT_EQ(set.partitions[late.partition], "gpu");
  EXPECT_EQ(label_columns[0].text_of(late, set), "gpu");
  EXPECT_EQ(label_columns[0].text_of(set.tasks[0], set), std::nullopt);
  const Task& bare = set.tasks[0];
  EXPECT_THAT(bare.profile.fragments(), IsEmpty());
  EXPECT_EQ(std::tuple(bare.deadline, bare.time_limit, bare.node_count, bare.partition, bare.deferrable),
            std::tuple(never, never, 1, no_partition, false));
  EXPECT_FALSE(bare.recorded_wait);
  EXPECT_EQ(set.tasks[1].duration, Millis{40});
  EXPECT_THAT(set.children(TaskId{0}), ElementsAre(TaskId{2}));
  EXPECT_THAT(set.children(TaskId{1}), ElementsAre(TaskId{0}, TaskId{2}));
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("cpu_usage is at most 6")));
}

TEST_F(Traces, NumbersTasksWhoseIdsAreWords) {
  const Workload workload =
      store.workload(csv(",parents\nb,5,1,1,1,4294967296\n4294967296,0,1,1,1,\n", "4294967296,1,1\nb,2,1\n"));
  ASSERT_THAT(task_ids(workload), ElementsAre(1, 0));
  EXPECT_EQ(workload.tasks->tasks[1].name, "b");
  EXPECT_EQ(workload.tasks->tasks[1].profile.length(), Millis{2});
  EXPECT_THAT(workload.tasks->children(TaskId{0}), ElementsAre(TaskId{1}));
}

TEST_F(Traces, WarnsOnceForEachKindOfProblem) {
  const Workload workload = store.workload(csv(
      ",duration,parents\n1,0,1,1,1,,\n2,0,1,1,1,1100000,1\n3,0,1,1,1,1100001,\n4,0,1,1,1,60001,\n5,0,1,1,1,60002,\n",
      "2,1000000,1\n3,1000000,1\n4,1,1\n5,1,1\n90,1,1\n91,1,1\n90,1,1\n"));
  EXPECT_THAT(workload.tasks->child_ids, IsEmpty());
  EXPECT_THAT(warnings.all(), ElementsAre(AllOf(HasSubstr("fragments of 2 tasks"), HasSubstr("first 90")),
                                          HasSubstr("1 task without fragments, first 1"),
                                          AllOf(HasSubstr("duration of 2 tasks"), HasSubstr("first 3"))));
}

TEST_F(Traces, RefusesWithThePlaceAndTheValue) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {"\n1,0,1,1,1\n1,0,1,1,1\n", "1,1,1\n", "tasks.csv:3: the id 1 is that of an earlier task"},
      {"\na,0,1,1,1\na,0,1,1,1\n", "a,1,1\n", "tasks.csv:3: the id \"a\""},
      {"\n1,0,2.5,1,1\n", "1,1,1\n", "tasks.csv:2: cpu_count of task 1 is 2.5"},
      {"\n1,0,1,1,-1\n", "1,1,1\n", "mem_capacity of task 1 is -1"},
      {"\n1,0,1,,1\n", "1,1,1\n", "tasks.csv:2: cpu_capacity is empty"},
      {"\n1,1709251200000000,1,1,1\n", "1,1,1\n", "in the years 1 to 9999"},
      {",node_count\n1,0,1,1,1,0\n", "1,1,1\n", "node_count of task 1 is 0"},
      {",deferrable\n1,0,1,1,1,maybe\n", "1,1,1\n", "deferrable is \"maybe\""},
      {",parents\n1,0,1,1,1,6\n", "1,1,1\n", "parents of task 1 has \"6\""},
      {",parents\n1,0,1,1,1,1\n", "1,1,1\n", "could never start: 1 -> 1"},
      {",parents,children\n1,0,1,1,1,,2\n2,0,1,1,1,3,3\n3,0,1,1,1,,\n", "1,1,1\n", "2 -> 3 -> 2"},
      {"\n1,0,1,1,1\n", "1,1,1\n1,5,1e300\n", "fragments.csv:3: cpu_usage of task 1 is 1e+300"},
      {"\n1,0,1,1,1\n", "1,2e13,1\n1,2e13,1\n", "fragments of task 1 adds up to more than 1,000 years"},
      {"\n1,0,1,1,1\n", "1,2e13,1\n2,1,1\n1,2e13,1\n", "fragments of task 1 adds up to more than 1,000 years"},
      {"\n1,0,1,1,1\n", "2,1,1\n", "no task to run"},
      {"\n", "", "no task to run"}};
  for (const auto& [tasks, fragments, expected] : cases)
    EXPECT_THAT(refusal(csv(tasks, fragments)), HasSubstr(expected));
  scratch.write("half/tasks.parquet", "");
  EXPECT_THAT(refusal({scratch.path() / "half"}), HasSubstr("half/fragments.parquet: the file is missing"));
  EXPECT_THAT(refusal({scratch.path() / "nowhere"}), HasSubstr("nowhere: the folder cannot be read"));
}

TEST_F(Traces, AppliesTheSettingsOfAWorkload) {
  WorkloadRequest request = csv(",deadline\n1,5000,1,1,1499,6000\n2,7000,1,1,2500,\n", "1,10,1\n2,20,1\n");
  const Workload plain = store.workload(request);
  request.first_submission = one_day;
  request.seed = 5;
  request.folder /= ".";
  EXPECT_EQ(store.workload(request).tasks, plain.tasks);
  EXPECT_EQ(store.workload(request).time_zero, one_day);
  request.defer_all = true;
  request.memory_unit = MemoryUnit::kb;
  const std::vector<Task> tasks = store.workload(request).tasks->tasks;
  EXPECT_EQ(std::tuple(tasks[0].deadline, tasks[1].deadline), std::tuple(Millis{30}, Millis{2060}));
  EXPECT_EQ(std::tuple(tasks[0].memory_mib, tasks[1].memory_mib, tasks[1].deferrable), std::tuple(1, 3, true));
  EXPECT_EQ(store.files().size(), 2U);
}

TEST_F(Traces, SamplesByWorkAndSeed) {
  WorkloadRequest request = equal_tasks(10);
  request.sample_fraction = 0.3;
  std::map<std::int32_t, int> times_drawn;
  for (request.seed = 0; request.seed < 100; ++request.seed) {
    request.keeps_equal_fragments = false;
    const Workload sample = store.workload(request);
    const std::vector<std::int32_t> ids = task_ids(sample);
    ASSERT_EQ(ids.size(), 3U);
    EXPECT_TRUE(ids[0] < ids[1] && ids[1] < ids[2]);
    EXPECT_EQ(sample.time_zero, ids[0] * one_second);
    EXPECT_EQ(store.workload(request).tasks, sample.tasks);
    request.keeps_equal_fragments = true;
    EXPECT_EQ(task_ids(store.workload(request)), ids);
    for (const std::int32_t id : ids) ++times_drawn[id];
  }
  for (std::int32_t id = 0; id < 10; ++id) EXPECT_NEAR(times_drawn[id], 30, 16);
  request.sample_fraction = 1e-9;
  EXPECT_EQ(task_ids(store.workload(request)).size(), 1U);
}

TEST_F(Traces, SharesOneReadAmongThreads) {
  const std::array requests{equal_tasks(50), equal_tasks(60)};
  std::vector<Workload> workloads(16);
  pool.for_each(4, [&](std::size_t outer) {
    pool.for_each(4, [&](std::size_t inner) { workloads[outer * 4 + inner] = store.workload(requests[inner % 2]); });
  });
  for (std::size_t index = 0; index < workloads.size(); ++index)
    EXPECT_EQ(workloads[index].tasks, workloads[index % 2].tasks);
  EXPECT_EQ(workloads[1].tasks->tasks.size(), 60U);
}

TEST_F(Traces, ChecksInlineTasksLikeAFile) {
  const auto numbers = [](const char* name, std::vector<std::int64_t> values, std::vector<std::uint32_t> offsets = {}) {
    return Column{
        .name = name, .kind = CellKind::number, .integers = std::move(values), .list_offsets = std::move(offsets)};
  };
  std::vector<Column> tasks{numbers("id", {5, 6}),
                            numbers("submission_time", {3'600'000, 0}),
                            numbers("cpu_count", {1, 1}),
                            numbers("cpu_capacity", {1, 1}),
                            numbers("mem_capacity", {1 << 30, 0}),
                            numbers("deadline", {-1, one_day.count()}),
                            numbers("parents", {6}, {0, 1, 1})};
  const std::vector<Column> fragments{numbers("id", {5, 6, 6}), numbers("duration", {1000, 1, 1}),
                                      numbers("cpu_usage", {1, 1, 1}), numbers("gpu_usage", {2, 0, 0})};
  const auto request = [&] {
    return WorkloadRequest{.inline_tasks = std::make_shared<const InlineWorkload>(
                               MemoryTable("e.json", tasks, {4, 9}), MemoryTable("e.json", fragments, {4, 9, 9}))};
  };
  const Workload workload = store.workload(request());
  EXPECT_THAT(plain_tasks(workload),
              ElementsAre(PlainTask{0, 6, {{2, 1, 0}}}, PlainTask{3'600'000, 5, {{1000, 1, 2}}}));
  EXPECT_EQ(workload.tasks->tasks[0].deadline, one_day);
  EXPECT_EQ(workload.tasks->tasks[1].memory_mib, 1 << 30);
  EXPECT_THAT(workload.tasks->children(TaskId{0}), ElementsAre(TaskId{1}));
  tasks.push_back(numbers("children", {44}, {0, 0, 1}));
  EXPECT_THAT(refusal(request()), HasSubstr("e.json:9: children of task 6 has 44"));
}

TEST_F(Traces, ReadsSeriesAheadAndReportsOnlyThoseThatAreAskedFor) {
  const std::vector<SeriesFile> traces{{scratch.write("good.csv", "timestamp,carbon_intensity\n0,5\n")},
                                       {scratch.write("odd.csv", "timestamp,carbon_intensity,colour\n0,6,red\n")},
                                       {scratch.write("bad.csv", "timestamp,carbon_intensity\n0,-1\n")}};
  store.read_ahead(traces, {});
  EXPECT_THAT(warnings.all(), IsEmpty());
  EXPECT_THAT(store.files(), IsEmpty());
  std::filesystem::remove(traces[0].file);
  EXPECT_THAT(store.series(traces[0])->values, ElementsAre(5));
  EXPECT_THAT(store.series(traces[1])->values, ElementsAre(6));
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("colour")));
  EXPECT_THAT(refusal_of([&] { std::ignore = store.series(traces[2]); }), HasSubstr("bad.csv:2"));
}

TEST_F(Traces, KnowsASeriesThatWasReadAheadByTheSpellingThatIsFirstAskedFor) {
  const auto file = scratch.write("c.csv", "timestamp,carbon_intensity\n0,5\n");
  const std::vector<SeriesFile> traces{{file}, {file.parent_path() / "." / "c.csv"}};
  store.read_ahead(traces, {});
  const SharedSeries series = store.series(traces[1]);
  EXPECT_EQ(store.series(traces[0]), series);
  EXPECT_EQ(series->file, traces[1].file.string());
  EXPECT_THAT(store.files_of(file), ElementsAre(traces[1].file));
}

TEST_F(Traces, SortsASeriesAndCountsARepeatedRowOnce) {
  const auto file = scratch.write("c.csv", "Timestamp;Carbon intensity\n2000;1,5\n1970-01-01 00:00:01;7\n2000;1,5\n");
  const SharedSeries carbon = store.series({file, TraceTable::carbon});
  EXPECT_THAT(carbon->times, ElementsAre(one_second, 2 * one_second));
  EXPECT_THAT(carbon->values, ElementsAre(7, 1.5));
  EXPECT_EQ(store.series({file, TraceTable::carbon}), carbon);
  EXPECT_THAT(store.series({scratch.write("p.csv", "timestamp,price_per_mwh\n0,-250\n"), TraceTable::price})->values,
              ElementsAre(-0.25));
  const auto maps = scratch.write("m.csv",
                                  "Datetime (UTC),Zone Id,Carbon Intensity gCO₂eq/kWh (direct),"
                                  "Carbon Intensity gCO₂eq/kWh (LCA)\n2023-01-01 00:00:00,GB,1,2\n");
  EXPECT_THAT(store.series({maps, TraceTable::carbon})->values, ElementsAre(2));
  EXPECT_THAT(warnings.all(), IsEmpty());

  EXPECT_THAT(refusal_of([&] {
                std::ignore =
                    store.series({scratch.write("n.csv", "timestamp,carbon_intensity\n0,-1\n"), TraceTable::carbon});
              }),
              HasSubstr("n.csv:2: carbon_intensity is -1"));
  EXPECT_THAT(refusal_of([&] {
                std::ignore =
                    store.series({scratch.write("e.csv", "timestamp,carbon_intensity\n"), TraceTable::carbon});
              }),
              HasSubstr("no rows"));
  EXPECT_THAT(refusal_of([&] {
                std::ignore = store.series(
                    {scratch.write("b.csv", "timestamp,price_per_kwh,price_per_mwh\n"), TraceTable::price});
              }),
              HasSubstr("it has both"));
}

TEST_F(Traces, CountsANegativeFailureIntervalAsZero) {
  const std::string header = "failure_interval,failure_duration,failure_intensity\n";
  const auto outages = store.failures(scratch.write("f.csv", header + "5,6,1\n-3,7,0\n"));
  ASSERT_EQ(outages->size(), 2U);
  EXPECT_EQ(
      std::tuple(outages->front().wait, outages->front().length, outages->front().intensity, outages->back().wait),
      std::tuple(Millis{5}, Millis{6}, 1, Millis{0}));
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("f.csv:3: failure_interval is -3")));
  EXPECT_THAT(*store.failures(scratch.write("none.csv", header)), IsEmpty());
  EXPECT_THAT(warnings.all().back(), HasSubstr("no host fails"));
  EXPECT_THAT(refusal_of([&] { std::ignore = store.failures(scratch.write("g.csv", header + "5,6,25\n")); }),
              HasSubstr("failure_intensity is 25"));
}

}  // namespace
}  // namespace rackcast::testing
