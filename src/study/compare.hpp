#pragma once

#include <filesystem>

#include "base/reporter.hpp"
#include "config/experiment.hpp"
#include "results/compare/compared_study.hpp"
#include "store/results_folder.hpp"

namespace rackcast {

// The study borrows the summary.
[[nodiscard]] ComparedStudy compared_study_of(const SummaryTable& summary);

// Refuses, before anything is simulated, a named list with the name of another column of the summary, and a `baseline`
// that no run has.
void check_terms_of_comparison(const Experiment& experiment);

// A summary of release 0.2.0 does not note in which runs tasks fit no host, so this takes that from its journal.
void note_unplaceable_runs(SummaryTable& summary, const RunRecords& records);

// The summary of a finished study, with all its notes if `needs_unplaceable_runs`. It takes no lock and writes nothing.
[[nodiscard]] SummaryTable read_compared_summary(const std::filesystem::path& folder, bool needs_unplaceable_runs,
                                                 const Reporter& reporter);

}  // namespace rackcast
