#include "study/example.hpp"

#include <cmath>
#include <numbers>

#include "base/random.hpp"
#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "traces/import/electricity_maps.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {
namespace {

constexpr std::string_view example_experiment =
    R"json(// How many hosts does this week of work need, and what does waiting for greener power save?
// Every combination of the lists and the sweep is a scenario. docs/reference/experiment.md has all keys.
{
  // The results go to output/example.
  "name": "example",

  // A path starts at the working directory, or else at the folder of this file.
  "topologies": [{"pathToFile": "topology.json"}],

  "workloads": [
    {
      "type": "ComputeWorkload",
      // Made-up tasks. `rackcast import` turns your own job log into such a folder.
      "pathToFile": "workload",
      "memoryUnit": "MiB",
      // Lets each task wait for up to twice its duration.
      "deferAll": true
    }
  ],

  "allocationPolicies": [
    // Starts a task at once, on the host with the most free memory.
    {"type": "prefab", "policyName": "Mem"},
    // The same, but holds tasks back while the grid's carbon intensity is high.
    {"type": "prefab", "policyName": "Timeshift"}
  ],

  // Seconds between the rows of the tables. The summary does not depend on it.
  "exportModels": [{"exportInterval": 900}],

  // To compare runs with and without outages:
  // "failureModels": [null, {"type": "prefab", "prefabName": "G5k06Exp"}],

  // Any key can be swept, over a list, a range or files. See docs/reference/sweeps.md.
  "sweep": {
    "topology.clusters[0].hosts[0].count": [16, 24, 32]
  }
}
)json";

constexpr std::string_view example_topology = R"json(// The hardware. docs/reference/topology.md has all keys and units.
{
  "clusters": [
    {
      "name": "main",
      "hosts": [
        {
          "name": "node",
          // The experiment's sweep replaces this.
          "count": 24,
          "cpu": {"coreCount": 32, "coreSpeed": "2.5 GHz"},
          "memory": {"memorySize": "128 GiB"},
          // The power of the host, from idle to full load. `rackcast fit` finds one from meter readings.
          "cpuPowerModel": {"modelType": "linear", "idlePower": "80 W", "maxPower": "350 W"}
        }
      ],
      "powerSource": {
        // Made-up grams of CO2 per kWh, hour by hour. An Electricity Maps file can stand here as it is.
        "carbonTracePath": "carbon.parquet"
      }
    }
  ]
}
)json";

// Monday, 3 June 2024.
constexpr Millis example_start{1'717'372'800'000};
constexpr double example_core_speed_mhz = 2500;

// From 0 up to 1. The standard distributions differ between libraries, and the example should not.
double draw_share(SplitMix64& random) { return static_cast<double>(random() >> 11U) * 0x1p-53; }

// 1 at `peak_hour` of each day, and -1 twelve hours later.
double daily_wave(double hour, double peak_hour) { return std::cos((hour - peak_hour) / 12 * std::numbers::pi); }

// A week of jobs of up to twelve hours, most of them submitted in the late afternoon.
void write_example_workload(const std::filesystem::path& folder) {
  constexpr double hours = 7 * 24;
  constexpr int candidates = 1500;
  SplitMix64 random(1);
  ImportedWorkload workload({.core_speed_mhz = example_core_speed_mhz});
  for (int candidate = 0; candidate < candidates; ++candidate) {
    const double hour = hours * candidate / candidates;
    if (draw_share(random) > 0.65 + 0.35 * daily_wave(hour, 17)) continue;
    const double cores = std::exp2(1 + random() % 5);
    const double load = 0.4 + 0.5 * draw_share(random);
    const std::vector<std::int64_t> durations_ms(1 + random() % 48, quarter_hour.count());
    std::vector<double> usages_mhz(durations_ms.size());
    for (double& usage : usages_mhz)
      usage = std::round(cores * example_core_speed_mhz * (load + 0.1 * draw_share(random)));
    workload.add({.name = fmt("job-{}", candidate),
                  .submission_ms = in_ms(example_start) + std::floor(hour * 3600) * 1000,
                  .duration_ms = static_cast<double>(durations_ms.size()) * in_ms(quarter_hour),
                  .cpu_count = cores,
                  .memory_mib = cores * 2048},
                 {}, cores * example_core_speed_mhz, durations_ms, usages_mhz);
  }
  Warnings none;
  workload.finish({}, none);
  workload.write(folder);
}

// Two weeks of a grid with much solar power, and wind that comes and goes.
void write_example_carbon(const std::filesystem::path& file) {
  ImportedCarbon carbon;
  for (int hour = 0; hour < 14 * 24; ++hour) {
    carbon.times_ms.push_back((example_start + hour * one_hour).count());
    carbon.intensities.push_back(std::round(280 - 160 * daily_wave(hour, 12) + 40 * std::sin(hour / 17.0)));
  }
  carbon.write(file);
}

void refuse_taken_names(std::span<const std::filesystem::path> files) {
  Problems problems;
  for (const std::filesystem::path& file : files) {
    if (std::error_code is_absent; exists(symlink_status(file, is_absent))) {
      problems.add(fmt("{} already exists; init overwrites nothing, so choose another folder", file.string()));
    }
  }
  problems.throw_if_any();
}

}  // namespace

std::vector<std::filesystem::path> write_example(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> temporary_files;
  for (const char* name :
       {"experiment.json", "topology.json", "carbon.parquet", "workload/tasks.parquet", "workload/fragments.parquet"}) {
    temporary_files.push_back(temporary_file_of(files.emplace_back(folder / name)));
  }
  refuse_taken_names(files);
  refuse_taken_names(temporary_files);
  make_folders(folder / "workload");
  // The experiment's temporary file keeps a second `init` out from here on. It is committed last, so an experiment
  // that is there has its inputs.
  SafeFile experiment(files.front());
  refuse_taken_names(files);
  try {
    write_example_workload(folder / "workload");
    write_example_carbon(folder / "carbon.parquet");
    write_file(folder / "topology.json", example_topology);
    experiment.write(example_experiment);
    experiment.commit();
  } catch (const WriteError&) {
    // The files written so far would stand in the way of the next attempt.
    for (std::error_code ignored; const std::filesystem::path& file : files) std::filesystem::remove(file, ignored);
    throw;
  }
  return files;
}

}  // namespace rackcast
