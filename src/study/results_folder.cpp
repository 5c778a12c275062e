#include "study/results_folder.hpp"

#include <algorithm>
#include <thread>

#include "base/text.hpp"
#include "base/version.hpp"
#include "io/safe_file.hpp"

namespace rackcast {
namespace {

// One process at a time decides whether it may join, and sets the folder up.
constexpr std::size_t turn_lock = 0;
// Shards share it; every other writer holds it alone.
constexpr std::size_t folder_lock = 1;
constexpr std::size_t first_shard_lock = 2;

constexpr std::string_view journal_ending = ".runs";

std::vector<std::filesystem::path> journals_in(const ResultsLayout& layout) {
  std::vector<std::filesystem::path> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(layout.journal_folder(), missing)) {
    if (entry.path().extension() == journal_ending) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void write_outline(const ResultsLayout& layout, const Study& study) {
  JsonWriter writer;
  writer.begin_object().key("format").value(journal_format).key("version").value(version());
  writer.key("inputs").value(study.terms.inputs.text());
  writer.key("shards").value(study.terms.shards).key("tables").value(study.terms.writes_tables);
  writer.key("scenarios").value(study.grid.scenarios).key("runs").value(study.grid.seeds);
  writer.key("initialSeed").value(study.grid.initial_seed).key("warnings").begin_list();
  for (const std::string& warning : study.warnings) writer.value(warning);
  write_file(layout.outline(), writer.end_list().end_object().text() + "\n");
}

void write_run_labels(const ResultsLayout& layout, const Study& study) {
  SummaryTable table = label_runs(study.experiment);
  Column shards{.name = "shard", .kind = CellKind::number, .integers = std::vector<std::int64_t>(study.grid.size())};
  for (std::size_t shard = 0; shard < study.terms.shards; ++shard) {
    for (const PlannedRun& planned : study.runs_of_shard(shard)) {
      shards.integers[planned.run] = static_cast<std::int64_t>(shard);
    }
  }
  table.columns.push_back(std::move(shards));
  write_summary_parquet(table, layout.run_labels());
}

// The new journals are complete before an old one goes, so a kill loses no run. Records of other inputs must go
// before any table is replaced: they would vouch for it if those inputs came back.
void carry_over_runs(const ResultsLayout& layout, const Study& study) {
  const std::vector<std::filesystem::path> old_journals = journals_in(layout);
  if (old_journals.empty()) return;
  const RunRecords finished = find_finished_runs(study);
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

// The outline goes first and comes last, so a folder that has one is wholly set up.
void set_up_folder(const ResultsLayout& layout, const Study& study, const std::optional<StudyOutline>& earlier) {
  const bool has_other_inputs = !earlier || earlier->terms.inputs != study.terms.inputs;
  if (has_other_inputs) {
    for (const auto& file : {layout.summary_csv(), layout.summary_parquet(), layout.report(), layout.warnings()}) {
      remove_file(file);
    }
  }
  remove_file(layout.outline());
  std::error_code error;
  if (has_other_inputs && exists(layout.tracker(), error)) write_tracker(study.experiment, layout.tracker());
  carry_over_runs(layout, study);
  if (study.terms.shards > 0) {
    write_run_labels(layout, study);
    write_tracker(study.experiment, layout.tracker_draft());
  } else {
    remove_file(layout.run_labels());
    remove_file(layout.tracker_draft());
  }
  write_outline(layout, study);
}

std::filesystem::path lock_in_new_folder(const ResultsLayout& layout) {
  make_folders(layout.folder);
  make_folders(layout.journal_folder());
  return layout.lock();
}

}  // namespace

std::filesystem::path ResultsLayout::journal(const StudyTerms& terms, std::size_t shard) const {
  return journal_folder() / fmt("{:016x}-{}-of-{}{}", terms.inputs.high, shard, terms.journals(), journal_ending);
}

std::optional<StudyOutline> read_outline(const ResultsLayout& layout) {
  Json json;
  Warnings none;
  if (!Problems().attempt([&] { json = read_json(layout.outline(), none); })) return std::nullopt;
  const auto member = [&](std::string_view key) { return json.find(key) != nullptr ? *json.find(key) : Json(); };
  const auto count = [&](std::string_view key) { return static_cast<std::size_t>(member(key).integer().value_or(-1)); };
  const auto inputs = Fingerprint::from_text(member("inputs").text());
  const auto initial_seed = member("initialSeed").integer();
  if (member("format").integer() != journal_format || member("version").text() != version() || !inputs ||
      !initial_seed || std::max({count("shards"), count("scenarios") - 1, count("runs") - 1}) > most_shards ||
      *initial_seed > INT64_MAX - static_cast<std::int64_t>(count("runs") - 1)) {
    return std::nullopt;
  }
  StudyOutline outline{.terms = {*inputs, count("shards"), member("tables").boolean().value_or(true)},
                       .grid = {count("scenarios"), count("runs"), *initial_seed}};
  const Json warnings = member("warnings");
  for (const Json& warning : warnings.items()) outline.warnings.emplace_back(warning.text());
  return outline;
}

RunRecords find_finished_runs(const Study& study) {
  std::map<std::tuple<Fingerprint, std::int64_t, std::int64_t>, RunRecord> recorded;
  for (const std::filesystem::path& journal : journals_in({study.folder()})) {
    read_journal(journal, [&](RunRecord record) {
      const std::tuple key(record.inputs, record.seed, record.scenario);
      recorded[key] = std::move(record);
    });
  }
  RunRecords finished;
  for (std::size_t run = 0; run < study.grid.size(); ++run) {
    const auto scenario = static_cast<std::int64_t>(study.grid.scenario_of(run));
    const Fingerprint& inputs = study.scenario_inputs[study.grid.scenario_of(run)];
    const std::int64_t seed = study.grid.seed_of(run);
    auto found = recorded.find({inputs, seed, scenario});
    if (found == recorded.end()) found = recorded.lower_bound({inputs, seed, 0});
    if (found == recorded.end() || found->second.inputs != inputs || found->second.seed != seed) continue;
    RunRecord& record = finished[run] = found->second;
    // Under another number its figures still hold, but its tables are in another run's folder.
    if (std::exchange(record.scenario, scenario) != scenario) record.tables.reset();
  }
  return finished;
}

void add_journal_records(RunRecords& records, const ResultsLayout& layout, const StudyOutline& outline,
                         std::size_t shard) {
  read_journal(layout.journal(outline.terms, shard), [&](RunRecord record) {
    if (const auto run = outline.grid.run_of(record.scenario, record.seed)) records[*run] = std::move(record);
  });
}

ResultsClaim::ResultsClaim(const Study& study, std::optional<std::size_t> shard, const Sinks& sinks)
    : layout_{study.folder()}, locks_(lock_in_new_folder(layout_)) {
  using enum LockFile::Hold;
  wait_for_turn(sinks);
  const bool is_alone = locks_.try_hold(folder_lock, alone);
  if (shard ? !locks_.try_hold(folder_lock, shared) : !is_alone) refuse("another process");
  const std::optional<StudyOutline> outline = read_outline(layout_);
  if (!outline || outline->terms != study.terms) {
    if (!is_alone) refuse("a shard with other inputs, another number of shards or another choice of --summary-only");
    set_up_folder(layout_, study, outline);
  }
  if (shard && !locks_.try_hold(first_shard_lock + *shard, alone)) refuse(fmt("another process for shard {}", *shard));
  locks_.release(turn_lock);
}

ResultsClaim::ResultsClaim(const ResultsLayout& layout, const Sinks& sinks)
    : layout_(layout), locks_(lock_in_new_folder(layout)) {
  wait_for_turn(sinks);
  if (!locks_.try_hold(folder_lock, LockFile::Hold::alone)) refuse("another process");
  locks_.release(turn_lock);
}

void ResultsClaim::wait_for_turn(const Sinks& sinks) {
  constexpr Millis long_wait = 10 * one_second;
  Millis waited{0};
  while (!locks_.try_hold(turn_lock, LockFile::Hold::alone)) {
    throw_if_stopped(sinks.stop);
    const Millis pause = std::min(one_ms + (waited / 4), one_second / 4);
    std::this_thread::sleep_for(pause);
    waited += pause;
    if (waited > long_wait)
      sinks.warnings.add(Place{layout_.folder.string()}, "waiting for another process to set it up");
  }
  if (!locks_.is_effective()) {
    sinks.warnings.add(Place{layout_.folder.string()},
                       "this file system has no locks, so nothing keeps another process from writing the same results");
  }
}

void ResultsClaim::refuse(std::string_view who) const {
  throw WriteError(fmt("{}: {} is writing these results; wait for its end, or choose another folder with --output",
                       layout_.folder.string(), who));
}

}  // namespace rackcast
