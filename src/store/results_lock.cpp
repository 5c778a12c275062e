#include "store/results_lock.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "store/earlier_results.hpp"
#include "study/run_labels.hpp"

namespace rackcast {
namespace {

// One process at a time decides whether it may join, and sets the folder up. Where locks do not reach other
// machines, a TurnMarker sees to that.
constexpr std::size_t turn_lock = 0;
// Shards share it; every other writer holds it alone.
constexpr std::size_t folder_lock = 1;
constexpr std::size_t first_shard_lock = 2;

// So that `gather` needs no input.
void write_files_for_gather(const ResultsLayout& layout, const Study& study) {
  SummaryTable table = label_runs(study.experiment);
  Column shards{.name = "shard", .kind = CellKind::number, .integers = std::vector<std::int64_t>(study.grid.size())};
  for (std::size_t shard = 0; shard < study.terms.shards; ++shard) {
    for (const PlannedRun& planned : study.runs_of_shard(shard)) {
      shards.integers[planned.run] = static_cast<std::int64_t>(shard);
    }
  }
  table.columns.push_back(std::move(shards));
  write_summary_parquet(table, layout.run_labels());
  write_tracker(study.experiment, layout.tracker_draft());
}

// The new journals are complete before an old one goes, so a kill loses no run. Records of other inputs must go
// before any table is replaced: they would vouch for it if those inputs came back.
void carry_over_runs(const ResultsLayout& layout, const Study& study, const RunRecords& finished) {
  const std::vector<std::filesystem::path> old_journals = layout.journals();
  if (old_journals.empty()) return;
  std::set<std::filesystem::path> written;
  for (std::size_t shard = 0; shard < study.terms.journals(); ++shard) {
    std::string lines;
    for (const PlannedRun& planned : study.runs_of_shard(shard)) {
      if (const auto known = finished.find(planned.run); known != finished.end()) {
        lines.append(journal_line(known->second)).append("\n");
      }
    }
    if (lines.empty()) continue;
    write_file(layout.journal(study.terms, shard), fmt("{}\n{}", journal_heading(), lines));
    written.insert(layout.journal(study.terms, shard));
  }
  for (const std::filesystem::path& journal : old_journals) {
    if (!written.contains(journal)) remove_file(journal);
  }
}

// The outline goes first and comes last, so a folder that has one is wholly set up. Returns whether earlier results
// were moved.
bool set_up_folder(const ResultsLayout& layout, const Study& study, const std::optional<StudyManifest>& earlier) {
  const bool has_other_inputs = !earlier || earlier->terms.inputs != study.terms.inputs;
  const RunRecords finished = find_finished_runs(study);
  remove_file(layout.outline());
  const bool has_moved = has_other_inputs && move_to_previous(layout, study.grid, finished, earlier.has_value());
  if (has_other_inputs) remove_file(layout.warnings());
  carry_over_runs(layout, study, finished);
  if (study.terms.shards > 0) {
    write_files_for_gather(layout, study);
  } else {
    remove_file(layout.run_labels());
    remove_file(layout.tracker_draft());
  }
  write_outline(layout, study);
  return has_moved;
}

// For a folder that is set up for the same terms. No shard reads these files, so others may be at work.
void refresh_folder(const ResultsLayout& layout, const Study& study, const StudyManifest& outline) {
  if (study.terms.shards == 0) return;
  if (!is_whole_parquet(layout.run_labels()) || !is_whole_tracker(layout.tracker_draft())) {
    write_files_for_gather(layout, study);
  }
  // Mending what was warned of, such as an unknown key, need not change any setting.
  if (outline.warnings != study.warnings) write_outline(layout, study);
}

std::filesystem::path lock_in_new_folder(const ResultsLayout& layout) {
  make_folders(layout.folder);
  make_folders(layout.journal_folder());
  return layout.lock();
}

}  // namespace

ResultsLock::ResultsLock(const Study& study, std::optional<std::size_t> shard, const Reporter& reporter)
    : layout_{study.folder()}, locks_(lock_in_new_folder(layout_)) {
  using enum LockFile::Hold;
  TurnMarker turn(layout_.turn());
  wait_for_turn(turn, reporter);
  const bool is_alone = locks_.try_hold(folder_lock, alone);
  if (shard ? !locks_.try_hold(folder_lock, shared) : !is_alone) refuse("another process");
  const std::optional<StudyManifest> outline = read_outline(layout_);
  if (!outline || outline->terms != study.terms) {
    if (!is_alone) refuse("a shard with other inputs, another number of shards or another choice of --summary-only");
    has_moved_results_ = set_up_folder(layout_, study, outline);
  } else {
    refresh_folder(layout_, study, *outline);
  }
  if (shard && !locks_.try_hold(first_shard_lock + *shard, alone)) refuse(fmt("another process for shard {}", *shard));
  locks_.release(turn_lock);
}

ResultsLock::ResultsLock(const ResultsLayout& layout, const Reporter& reporter)
    : layout_(layout), locks_(lock_in_new_folder(layout)) {
  TurnMarker turn(layout_.turn());
  wait_for_turn(turn, reporter);
  if (!locks_.try_hold(folder_lock, LockFile::Hold::alone)) refuse("another process");
  locks_.release(turn_lock);
}

void ResultsLock::wait_for_turn(TurnMarker& turn, const Reporter& reporter) {
  constexpr Millis long_wait = 10 * one_second;
  Millis waited{0};
  while (!locks_.try_hold(turn_lock, LockFile::Hold::alone) || !turn.try_take()) {
    throw_if_stopped(reporter.stop);
    const Millis pause = std::min(one_ms + (waited / 4), one_second / 4);
    std::this_thread::sleep_for(pause);
    waited += pause;
    if (waited > long_wait) {
      reporter.warnings.add(Place{layout_.folder.string()}, "waiting for another process to set it up");
    }
  }
  if (!locks_.is_effective()) {
    reporter.warnings.add(
        Place{layout_.folder.string()},
        "this file system has no locks, so nothing keeps another process from writing the same results");
  }
}

void ResultsLock::refuse(std::string_view who) const {
  throw WriteError(fmt("{}: {} is writing these results; wait for its end, or choose another folder with --output",
                       layout_.folder.string(), who));
}

}  // namespace rackcast
