#include "climate/forecast/unvaried.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "climate/metrics/formulas.hpp"

namespace rackcast {

void Unvaried::note_chunk_lengths(const Workflow& workflow) {
  for (const WorkflowSection& section : workflow.sections) {
    const std::optional<double> years = years_of_first_job(workflow, section);
    if (!years) continue;
    years_of_section.emplace(section.name, *years);
    if (!chunk_length) chunk_length = workflow.chunk_length;
  }
}

Unvaried read_unvaried(const ForecastRequest& request, std::vector<Override> overrides, const Configuration& varied,
                       const Workflow& workflow, const std::stop_token& stop) {
  Unvaried unvaried{varied};
  Warnings unheard;
  Problems mended_by_overrides;
  bool is_whole = overrides.empty();
  if (!is_whole) {
    mended_by_overrides.attempt([&] {
      const Configuration files = read_as_submitted(request, {}, unheard, stop);
      if (sim_size_as_run(files, request.metrics) || !sim_size_as_run(varied, request.metrics)) {
        unvaried.configuration = files;
      }
      const Workflow plain = expand_workflow(files, unheard, stop);
      unvaried.note_chunk_lengths(plain);
      is_whole = std::ranges::all_of(plain.sections, &WorkflowSection::has_jobs);
    });
  }
  if (!is_whole) {
    // The files may need --set to expand at all, or to give a section its first job.
    std::erase_if(overrides, sets_chunk_length);
    mended_by_overrides.attempt([&] {
      const Configuration mended = read_as_submitted(request, overrides, unheard, stop);
      unvaried.note_chunk_lengths(expand_workflow(mended, unheard, stop));
    });
  }
  unvaried.note_chunk_lengths(workflow);
  return unvaried;
}

bool sets_chunk_length(const Override& given) {
  const std::string key = to_upper(given.key);
  return key.contains(".CHUNKSIZE") || key.ends_with(".SPLITS") || key.contains(".SPLITSIZE");
}

std::optional<double> years_of_first_job(const Workflow& workflow, const WorkflowSection& section) {
  if (section.running != Running::chunk || !section.has_jobs()) return std::nullopt;
  return simulated_years(workflow.chunk_length, workflow.jobs[section.first_job].share_of_chunk);
}

MetricsOptions options_as_run(const Configuration& configuration, MetricsOptions options) {
  Problems().attempt([&] {
    const auto has = [&](std::string_view key) {
      return !configuration.counted_resource(options.sim_section, key).counts().empty();
    };
    if (has("PROCESSORS") || has("NODES")) {
      options.resources = {.processors_per_node = options.resources.processors_per_node};
    }
  });
  return options;
}

std::optional<Parallelization> sim_size_as_run(const Configuration& configuration, const MetricsOptions& options) {
  std::optional<Parallelization> size;
  Problems().attempt([&] {
    if (!configuration.section(options.sim_section).exists()) return;
    size =
        estimate_parallelization(configuration, options.sim_section, options_as_run(configuration, options).resources);
  });
  return size;
}

}  // namespace rackcast
