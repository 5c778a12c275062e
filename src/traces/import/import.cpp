#include "traces/import/import.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"
#include "io/files/own_files.hpp"
#include "io/text/gzip_text.hpp"
#include "traces/import/electricity_maps.hpp"
#include "traces/trace_files.hpp"

namespace rackcast {
namespace {

struct ImportFormat {
  std::string_view name;
  void (*read_workload)(const std::filesystem::path&, ImportedWorkload&, const Reporter&);  // Null for a carbon trace.
  bool needs_core_speed = false;
  bool takes_cores_per_node = false;
  bool takes_gpu_usage = false;
  bool takes_processors = false;
};

constexpr auto import_formats = std::to_array<ImportFormat>({
    {.name = "swf",
     .read_workload = read_swf,
     .needs_core_speed = true,
     .takes_cores_per_node = true,
     .takes_processors = true},
    {.name = "sacct", .read_workload = read_sacct_jobs, .needs_core_speed = true, .takes_gpu_usage = true},
    {.name = "wfformat", .read_workload = read_wfformat, .needs_core_speed = true},
    {.name = "wta", .read_workload = read_wta, .needs_core_speed = true, .takes_cores_per_node = true},
    {.name = "bitbrains", .read_workload = read_bitbrains},
    {.name = "electricitymaps", .read_workload = nullptr},
});

const ImportFormat* find_import_format(std::string_view name) {
  const auto found = std::ranges::find(import_formats, to_lower(name), &ImportFormat::name);
  return found == import_formats.end() ? nullptr : &*found;
}

std::string unknown_import_format(std::string_view written) {
  const std::span<const std::string_view> names = import_format_names();
  const auto nearest = nearest_spelling(written, names);
  return fmt("{} is not a format; {}the formats are {}", in_quotes(written),
             nearest ? fmt("did you mean {}? All ", *nearest) : "", join(names, ", "));
}

// A speed in another unit would put every task at full load or at none, and the energy would still look plausible.
std::optional<std::string> fault_of_speeds(const ImportOptions& options) {
  constexpr double most_core_mhz = 100'000;
  for (const auto& [option, mhz] :
       {std::pair("--core-speed", options.core_speed_mhz), std::pair("--gpu-usage", options.gpu_usage_mhz)}) {
    if (mhz && *mhz < least_bare_core_speed_mhz) {
      return fmt("{0} is {1}, but its unit is MHz; for {1} GHz, give {2:g}", option, *mhz, *mhz * 1000);
    }
  }
  if (options.core_speed_mhz > most_core_mhz) {
    return fmt("--core-speed is {}, but it is the speed of one core in MHz, such as 2400", *options.core_speed_mhz);
  }
  return std::nullopt;
}

ImportAccount import_carbon(const ImportRequest& request, const Reporter& reporter) {
  ElectricityMapsReader reader(request.takes_direct_intensity ? Intensity::direct : Intensity::life_cycle);
  for (const std::filesystem::path& file : request.inputs) {
    reader.add(read_text_or_gzip(file), file.string());
    throw_if_stopped(reporter.stop);
  }
  const ImportedCarbon carbon = reader.finish();
  write_own_file(request.output, [&] { carbon.write(request.output); });
  return carbon.account;
}

}  // namespace

std::span<const std::string_view> import_format_names() {
  static constexpr auto names = [] {
    std::array<std::string_view, import_formats.size()> listed;
    std::ranges::transform(import_formats, listed.begin(), &ImportFormat::name);
    return listed;
  }();
  return names;
}

std::optional<std::string> fault_of_request(const ImportRequest& request) {
  const ImportFormat* format = find_import_format(request.format);
  if (format == nullptr) return unknown_import_format(request.format);
  const bool is_workload = format->read_workload != nullptr;
  const ImportOptions& options = request.options;
  if (request.inputs.empty() || (is_workload && request.inputs.size() > 1)) {
    return fmt("{} takes one input, not {}", format->name, request.inputs.size());
  }
  if (format->needs_core_speed && !options.core_speed_mhz) {
    return fmt("{} does not record the speed of the cores; give it with --core-speed MHZ", format->name);
  }
  const std::array<std::pair<const char*, bool>, 5> is_out_of_place{
      {{"--core-speed", options.core_speed_mhz && !format->needs_core_speed},
       {"--cores-per-node", options.cores_per_node && !format->takes_cores_per_node},
       {"--gpu-usage", options.gpu_usage_mhz && !format->takes_gpu_usage},
       {"--processors", options.processors && !format->takes_processors},
       {"--direct", request.takes_direct_intensity && is_workload}}};
  for (const auto& [option, is_wrong] : is_out_of_place) {
    if (is_wrong) return fmt("{} does not apply to {}", option, format->name);
  }
  if (auto fault = fault_of_speeds(options)) return fault;
  if (request.output.empty()) return "--output is empty";
  std::error_code error;
  const auto is_output = [&](const auto& input) { return std::filesystem::equivalent(input, request.output, error); };
  if (!is_workload && (is_text_table(request.output) || std::ranges::any_of(request.inputs, is_output))) {
    return fmt("--output is {}; it must name a new .parquet file", in_quotes(request.output.string()));
  }
  return std::nullopt;
}

ImportResult import_trace(const ImportRequest& request, const Reporter& reporter) {
  if (const auto fault = fault_of_request(request)) throw InputError(*fault);
  const ImportFormat& format = *find_import_format(request.format);
  if (format.read_workload == nullptr) return {.account = import_carbon(request, reporter), .is_workload = false};
  if (holds_text_workload(request.output)) {
    throw InputError({request.output.string()},
                     "the folder holds a workload in tasks.csv and fragments.csv, and a second one would make it "
                     "ambiguous; import into another folder");
  }
  ImportedWorkload workload(request.options);
  format.read_workload(request.inputs.front(), workload, reporter);
  workload.finish({request.inputs.front().string()}, reporter.warnings);
  throw_if_stopped(reporter.stop);
  OwnFiles(request.output).write({request.output / "tasks.parquet", request.output / "fragments.parquet"}, [&] {
    workload.write(request.output);
  });
  return {.account = workload.account()};
}

}  // namespace rackcast
