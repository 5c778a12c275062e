#include "cli/metrics_options.hpp"

#include <charconv>

#include "base/text.hpp"

namespace rackcast::cli {
namespace {

// "288" or "1:144:288".
std::vector<std::int64_t> component_counts_of(const Arguments& arguments, std::string_view name) {
  const std::optional<std::string> written = arguments.text(name);
  std::vector<std::int64_t> counts;
  if (!written) return counts;
  for (const std::string_view part : split(*written, ':')) {
    std::int32_t count = 0;
    const auto [stop, error] = std::from_chars(std::to_address(part.begin()), std::to_address(part.end()), count);
    if (error != std::errc{} || stop != std::to_address(part.end()) || count < 0) {
      throw UsageError(fmt("{} is {}; it must be a whole number from 0 to {}, or several as in 1:144:288", name,
                           in_quotes(*written), INT32_MAX));
    }
    counts.push_back(count);
  }
  return counts;
}

std::optional<ChunkLength> chunk_length_of(const Arguments& arguments) {
  const std::optional<std::int64_t> size = arguments.integer("--chunk-size", 1, INT32_MAX);
  const std::optional<std::size_t> unit = arguments.choice("--chunk-unit", chunk_unit_names);
  if (!size && !unit) return std::nullopt;
  if (!size || !unit) throw UsageError("--chunk-size and --chunk-unit must be given together");
  return ChunkLength{*size, static_cast<ChunkUnit>(*unit)};
}

std::optional<std::string> name_given_by(const Arguments& arguments, std::string_view option) {
  std::optional<std::string> name = arguments.text(option);
  if (name && name->empty()) throw UsageError(fmt("{} is empty; it must be a name", option));
  return name;
}

}  // namespace

std::vector<Option> shared_metrics_options() {
  return {{"--processors", "P", "MPI ranks of a SIM job; 1:144:288 for a heterogeneous one"},
          {"--nodes", "N", "Nodes of a SIM job"},
          {"--tasks", "T", "Ranks on each node"},
          {"--processors-per-node", "N", "Cores of a node"},
          {"--cf", "G", "Grams of CO2 per MWh"},
          {"--pue", "X", "Power usage effectiveness"},
          {"--sim", "NAME", "The section that runs the model (SIM)"},
          {"--post", "NAME", "The section that post-processes (POST)"},
          {"--run", "ID", "Of a database, use this run alone"},
          {"--expid", "ID", "Of sacct output, use this experiment"}};
}

MetricsOptions metrics_options_of(const Arguments& arguments) {
  MetricsOptions options{
      .chunk_length = chunk_length_of(arguments),
      .resources = {component_counts_of(arguments, "--processors"), component_counts_of(arguments, "--nodes"),
                    component_counts_of(arguments, "--tasks"), component_counts_of(arguments, "--processors-per-node")},
      .carbon_g_per_mwh = arguments.positive_number("--cf"),
      .pue = arguments.positive_number("--pue"),
      .drops_outliers = arguments.has("--drop-outliers")};
  options.sim_section = name_given_by(arguments, "--sim").value_or(options.sim_section);
  options.post_section = name_given_by(arguments, "--post").value_or(options.post_section);
  return options;
}

HistoryOptions history_options_of(const Arguments& arguments) {
  HistoryOptions options{.configuration = name_given_by(arguments, "--conf"),
                         .run = arguments.integer("--run", 0),
                         .expid = name_given_by(arguments, "--expid")};
  options.sim_section = name_given_by(arguments, "--sim").value_or(options.sim_section);
  return options;
}

}  // namespace rackcast::cli
