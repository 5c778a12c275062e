#include <algorithm>
#include <set>

#include "climate/workflow/workflow.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

constexpr const char* workflow_file = "jobs.yml";

// Hundreds of members or splits are valid, but too slow to be worth a run. Eight digits are a date, or beyond a limit.
bool has_large_count(std::string_view text) {
  std::size_t digits = 0;
  for (const char letter : fmt("{} ", text)) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit && digits > 2 && digits < 8) return true;
    digits = is_digit ? digits + 1 : 0;
  }
  return false;
}

bool has_link(std::span<const JobLink> links, JobIndex job, bool needs_only_start) {
  const auto found = std::ranges::lower_bound(links, job, {}, [](JobLink link) -> JobIndex { return link.job; });
  return found != links.end() && found->job == job && (found->needs_only_start != 0) == needs_only_start;
}

void check_graph(const Workflow& workflow) {
  invariant(workflow.parents.links.size() == workflow.children.links.size(), "an edge has two ends");
  std::set<std::string> names;
  for (const JobIndex job : workflow.all_jobs()) {
    invariant(names.insert(workflow.job_name(job)).second, "no two jobs have one name");
    const WorkflowSection& section = workflow.sections[workflow.jobs[job].section];
    invariant(job >= section.first_job && job < section.end_job, "a job lies within its section");
    std::optional<JobIndex> before;
    for (const JobLink parent : workflow.parents[job]) {
      const JobIndex index = parent.job;
      invariant(before < index, "parents are listed once, in order");
      invariant(workflow.depths[index] < workflow.depths[job], "a job lies deeper than its parents");
      invariant(has_link(workflow.children[index], job, parent.needs_only_start != 0), "a parent knows its child");
      before = index;
    }
  }
}

// The first line is DATELIST, the second MEMBERS, and the rest the sections of JOBS.
void check_workflow(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() < 3 || has_large_count(text)) return;
  const std::string configuration =
      fmt("{{DEFAULT: {{EXPID: a}}, EXPERIMENT: {{DATELIST: '{}', MEMBERS: '{}', NUMCHUNKS: 3, CHUNKSIZEUNIT: day, "
          "CHUNKSIZE: 2}}, JOBS: {{{}}}}}",
          lines[0], lines[1], join(std::span(lines).subspan(2), ", "));
  allow_refusal(workflow_file, [&] {
    Warnings warnings;
    check_graph(expand_workflow(stored_configuration(configuration, workflow_file), warnings));
  });
}

}  // namespace

FuzzTarget workflows_target() {
  return {
      "workflows",
      check_workflow,
      240,
      {"19900101\nm\nI: {RUNNING: member}\nS: {RUNNING: chunk, DEPENDENCIES: I S-1}\nE: {DEPENDENCIES: S}",
       "19[90010101 91010101]\nfc[0-1]\nS: {RUNNING: chunk, FREQUENCY: 2}\nP: {RUNNING: chunk, DELAY: 1, SYNCHRONIZE: "
       "date, "
       "DEPENDENCIES: {S+1: {STATUS: RUNNING}}}",
       "19900101\na b\nS: {RUNNING: chunk, SPLITS: 4, DEPENDENCIES: {S: {SPLITS_TO: previous}}}\nP: {RUNNING: chunk, "
       "SPLITS: 2, DEPENDENCIES: {S: {SPLITS_FROM: {all: {SPLITS_TO: '[1:auto]*\\2'}}}}}",
       "19900101 19910101\na b\nS: {RUNNING: chunk}\nP: {RUNNING: chunk, DEPENDENCIES: {S: {MEMBERS_FROM: {a: "
       "{CHUNKS_FROM: {'[2:last]': {DATES_TO: all, CHUNKS_TO: '1,3'}}}}}}}"},
      {"RUNNING: date, ", "SPLITS: auto, ", "SPLITSIZE: ", "SPLITSIZEUNIT: hour, ", "DELETE_WHEN_EDGELESS: false, ",
       "DATES_FROM: ", "MEMBERS_TO: ", "natural", "none", "previous-2", "[1:last:2]", "-1", "+1", "_1", "_S",
       "19900101", "9223372036854775807", "2147483648", "FOR: {NAME: [a, b]}, "}};
}

}  // namespace rackcast::testing
