#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace rackcast::testing {

// One kind of parser, and what must hold for whatever it reads.
struct FuzzTarget {
  std::string_view name;
  // Returns if the bytes are read rightly or refused clearly. Anything that it throws is a finding.
  void (*check)(std::string_view bytes);
  std::size_t longest_input_bytes;
  std::vector<std::string_view> seeds;
  std::vector<std::string_view> words;  // For mutations to insert.
};

[[nodiscard]] FuzzTarget quantities_target();
[[nodiscard]] FuzzTarget dates_target();
[[nodiscard]] FuzzTarget tables_target();
[[nodiscard]] FuzzTarget sweep_paths_target();
[[nodiscard]] FuzzTarget conditions_target();
[[nodiscard]] FuzzTarget swf_target();
[[nodiscard]] FuzzTarget sacct_target();
[[nodiscard]] FuzzTarget total_stats_target();
[[nodiscard]] FuzzTarget job_names_target();
[[nodiscard]] FuzzTarget placeholders_target();
[[nodiscard]] FuzzTarget workflows_target();
[[nodiscard]] FuzzTarget wfformat_target();
[[nodiscard]] FuzzTarget pvgis_target();
[[nodiscard]] FuzzTarget slurm_conf_target();
[[nodiscard]] FuzzTarget slurm_dumps_target();

[[nodiscard]] inline std::vector<FuzzTarget> fuzz_targets() {
  return {quantities_target(), dates_target(),    tables_target(),      sweep_paths_target(), conditions_target(),
          swf_target(),        sacct_target(),    total_stats_target(), job_names_target(),   placeholders_target(),
          workflows_target(),  wfformat_target(), pvgis_target(),       slurm_conf_target(),  slurm_dumps_target()};
}

}  // namespace rackcast::testing
