#pragma once

#include <array>
#include <string_view>

namespace rackcast {

// The fingerprint of a run is taken of its settings, and `--resume` keeps a stored run only if that is unchanged. If
// every default were part of the settings, each new key would change the fingerprint of every run. So a key is left out
// wherever it has its default, be that written or not. It follows that a default must not change without a new
// `results_revision`.
//
// Version 0.2.0 did include its defaults, and stored fingerprints hold them, so these keys are never left out.
// The table is complete and closed: a new key does not belong in it.
struct ReleasedDefaults {
  std::string_view object;  // The key under which the object stands. It is empty for a task that is written out.
  std::string_view keys;    // The names of the keys, with blanks between them.
};

inline constexpr auto defaults_of_0_2 = std::to_array<ReleasedDefaults>({
    {"topology", "pathToFile"},
    {"datacenters", "name powerSource"},
    {"clusters", "name count powerSource"},
    {"hosts",
     "name count cpuPowerModel gpuPowerModel cpuDistributionPolicy gpuDistributionPolicy embodiedCarbon "
     "expectedLifetime"},
    {"cpu", "count"},
    {"gpu", "count virtualizationOverHeadModel"},
    {"virtualizationOverHeadModel", "percentageOverhead"},
    {"cpuPowerModel", "power calibrationFactor asymUtil dvfs"},
    {"gpuPowerModel", "power calibrationFactor asymUtil dvfs"},
    {"cpuDistributionPolicy", "shareRatio updateIntervalLength"},
    {"gpuDistributionPolicy", "shareRatio updateIntervalLength"},
    {"powerSource", "name pue"},
    {"battery", "name initialCharge embodiedCarbon expectedLifetime"},
    {"batteryPolicy", "signal"},
    {"demandCharge", "days"},
    {"workload", "sampleFraction deferAll scalingPolicy"},
    {"", "name gpuCoreCount deferrable"},
    {"fragments", "gpuUsage"},
    {"allocationPolicy",
     "policyName filters weighers subsetSize windowSize forecast forecastSize shortForecastThreshold "
     "longForecastThreshold memorize signal backfill exclusive"},
    {"filters", "allocationRatio"},
    {"weighers", "multiplier"},
    {"taskStopper", "windowSize forecast forecastThreshold forecastSize"},
    {"exportModel", "exportInterval printFrequency filesToExport computeExportConfig runningTotals taskFootprint"},
    {"failureModel", "startPoint repeat"},
    {"checkpointModel", "checkpointInterval checkpointDuration checkpointIntervalScaling"},
});

}  // namespace rackcast
