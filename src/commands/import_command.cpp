#include "commands/import_command.hpp"

#include <array>

namespace rackcast {

OptionTable ImportCommand::options() {
  static constexpr std::array<std::string_view, 2> swf_processor_names{"allocated", "requested"};
  return {{"FORMAT",
           "",
           "What the input is",
           {OptionKind::text, as_name(request.format).read, import_format_names()},
           Occurs::once},
          {"INPUT", "", "The file, which may be gzipped, or the folder; several files for electricitymaps",
           as_paths(request.inputs), Occurs::at_least_once},
          {"-o,--output", "PATH", "The workload's folder, or the carbon trace's .parquet file", as_path(request.output),
           Occurs::once},
          {"--core-speed", "MHZ", "The speed of one core; swf, sacct, wfformat and wta need it",
           as_positive(request.options.core_speed_mhz)},
          {"--cores-per-node", "N", "swf, wta: the cores of a node; a larger job takes several nodes",
           as_integer(request.options.cores_per_node, 1, INT32_MAX)},
          {"--processors", "WHICH", "swf: the processors that a job holds, by default the allocated ones",
           as_choice(request.options.processors, swf_processor_names)},
          {"--gpu-usage", "MHZ", "sacct: the demand on each GPU of a job", as_positive(request.options.gpu_usage_mhz)},
          {"--direct", "", "electricitymaps: take the direct intensity, not the life-cycle one",
           as_flag(request.takes_direct_intensity)}};
}

ImportResult ImportCommand::execute(const Reporter& reporter) const {
  if (const auto fault = fault_of_request(request)) throw UsageError(*fault);
  return import_trace(request, reporter);
}

}  // namespace rackcast
