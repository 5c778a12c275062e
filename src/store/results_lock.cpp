// Who may write in a results folder. The shards of one study write there together, perhaps from many machines, and
// every other writer needs the folder alone. A process therefore takes up to three numbered locks on journal/lock:
//
//   the turn lock     is held alone and briefly, while the process looks at the folder and sets it up;
//   the folder lock   is held until the process ends, shared by a shard and alone by any other writer;
//   a shard's lock    is held alone, so that no shard runs twice at once.
//
// Say that shards 0 and 1 of a new study start together. Shard 0 gets the turn, and finds the folder lock free and no
// manifest. It moves earlier results away, writes the manifest, and passes the turn on. Shard 1 then finds a manifest
// with its own study key, so it only joins the folder lock. A shard of an edited experiment would find another key. It
// could set the folder up only if it were alone, so it is refused until both shards have ended.

#include "store/results_lock.hpp"

#include <set>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "store/earlier_results.hpp"
#include "store/stored_tails.hpp"
#include "store/study_files.hpp"

namespace rackcast {
namespace {

// Where locks do not reach other machines, a TurnMarker does the work of the turn lock.
constexpr std::size_t turn_lock = 0;
constexpr std::size_t folder_lock = 1;
constexpr std::size_t first_shard_lock = 2;

// With these files, `gather` needs neither the experiment nor its traces.
void write_files_for_gather(const ResultsLayout& layout, const Study& study) {
  SummaryTable table = study.label_runs();
  Column shards{.name = "shard", .kind = CellKind::number, .integers = std::vector<std::int64_t>(study.grid.size())};
  for (std::size_t shard = 0; shard < study.key.shards; ++shard) {
    for (const PlannedRun& planned : study.runs_of_shard(shard)) {
      shards.integers[planned.run] = static_cast<std::int64_t>(shard);
    }
  }
  table.columns.push_back(std::move(shards));
  write_summary_parquet(table, layout.run_labels());
  study.write_tracker(layout.tracker_for_gather());
  write_tails(layout, study.find_tails());
}

// The new journals are complete before an old one goes, so a kill loses no run. Records of other inputs must go
// before any table is replaced: they would vouch for the new table if those inputs came back.
void carry_over_runs(const ResultsLayout& layout, const Study& study, const RunRecords& finished) {
  const std::vector<std::filesystem::path> old_journals = layout.journals();
  if (old_journals.empty()) return;
  std::set<std::filesystem::path> written;
  for (std::size_t shard = 0; shard < study.key.journals(); ++shard) {
    std::string lines;
    for (const PlannedRun& planned : study.runs_of_shard(shard)) {
      if (const auto known = finished.find(planned.run); known != finished.end()) {
        lines.append(journal_line(known->second)).append("\n");
      }
    }
    if (lines.empty()) continue;
    write_file(layout.journal(study.key, shard), fmt("{}\n{}", journal_heading(), lines));
    written.insert(layout.journal(study.key, shard));
  }
  for (const std::filesystem::path& journal : old_journals) {
    if (!written.contains(journal)) remove_file(journal);
  }
}

// The old manifest is removed first and the new one is written last, so a folder that has a manifest is wholly set up,
// even after a kill. Returns whether earlier results were moved.
bool set_up_folder(const ResultsLayout& layout, const Study& study, const std::optional<StudyManifest>& earlier) {
  const bool has_other_inputs = !earlier || earlier->key.inputs != study.key.inputs;
  const RunRecords finished = find_finished_runs(study);
  remove_file(layout.manifest());
  const bool has_moved = has_other_inputs && move_to_previous(layout, study.grid, finished, earlier.has_value());
  if (has_other_inputs) remove_file(layout.warnings());
  carry_over_runs(layout, study, finished);
  if (study.key.shards > 0) {
    write_files_for_gather(layout, study);
  } else {
    for (const std::filesystem::path& file : layout.files_for_gather()) remove_file(file);
  }
  write_manifest(layout, study);
  return has_moved;
}

// For a folder that is set up for the same study key. No shard reads these files, so others may be at work.
void refresh_folder(const ResultsLayout& layout, const Study& study, const StudyManifest& manifest) {
  if (study.key.shards == 0) return;
  if (!is_whole_parquet(layout.run_labels()) || !is_whole_tracker(layout.tracker_for_gather()) ||
      !has_whole_tails(layout)) {
    write_files_for_gather(layout, study);
  }
  // Mending what was warned of, such as an unknown key, need not change any setting.
  if (manifest.warnings != study.warnings) write_manifest(layout, study);
}

std::filesystem::path lock_in_new_folder(const ResultsLayout& layout) {
  make_folders(layout.folder);
  make_folders(layout.journal_folder());
  return layout.lock();
}

}  // namespace

ResultsLock::ResultsLock(const Study& study, std::optional<std::size_t> shard, const Reporter& reporter)
    : layout_(study.layout), locks_(lock_in_new_folder(layout_)) {
  using enum LockFile::Hold;
  TurnMarker turn(layout_.turn());
  wait_for_turn(turn, reporter);
  const bool is_alone = locks_.try_hold(folder_lock, alone);
  if (shard ? !locks_.try_hold(folder_lock, shared) : !is_alone) refuse("another process");
  const std::optional<StudyManifest> manifest = read_manifest(layout_);
  if (!manifest || manifest->key != study.key) {
    if (!is_alone) refuse("a shard with other inputs, another number of shards or another choice of --summary-only");
    has_moved_results_ = set_up_folder(layout_, study, manifest);
  } else {
    refresh_folder(layout_, study, *manifest);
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
  wait_for_lock(
      [&] { return locks_.try_hold(turn_lock, LockFile::Hold::alone) && turn.try_take(); }, reporter.stop,
      [&] { reporter.warnings.add(Place{layout_.folder.string()}, "waiting for another process to set it up"); });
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
