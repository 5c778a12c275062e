#include "store/results_folder.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "base/version.hpp"
#include "io/files/safe_file.hpp"

namespace rackcast {
namespace {

constexpr std::string_view journal_ending = ".runs";

// Others in the folder are the user's.
bool is_journal_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '-');
  return name.ends_with(journal_ending) && parts.size() == 4 && parts[0].size() == 16 && parts[2] == "of";
}

std::vector<std::string> folder_names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (entry.is_directory(ignored)) names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

// With the nearest spelling of each folder on the way that is not there.
std::filesystem::path respelled_folder(const std::filesystem::path& written) {
  std::filesystem::path meant;
  for (const std::filesystem::path& part : written) {
    std::error_code ignored;
    const auto names = exists(meant / part, ignored) ? std::vector<std::string>() : folder_names_in(meant);
    const std::vector<std::string_view> choices(names.begin(), names.end());
    meant /= nearest_spelling(part.native(), choices).value_or(part.native());
  }
  return meant;
}

std::optional<std::filesystem::path> results_near(const std::filesystem::path& written) {
  const std::filesystem::path meant = respelled_folder(written);
  std::vector<std::filesystem::path> candidates{meant};
  for (const std::string& name : folder_names_in(meant)) candidates.push_back(meant / name);
  for (const std::filesystem::path& folder : candidates) {
    if (std::error_code ignored; folder != written && exists(ResultsLayout{folder}.outline(), ignored)) return folder;
  }
  return std::nullopt;
}

}  // namespace

std::filesystem::path ResultsLayout::journal(const StudyKey& terms, std::size_t shard) const {
  return journal_folder() / fmt("{:016x}-{}-of-{}{}", terms.inputs.high, shard, terms.journals(), journal_ending);
}

std::vector<std::filesystem::path> ResultsLayout::journals() const {
  std::vector<std::filesystem::path> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(journal_folder(), missing)) {
    if (is_journal_name(entry.path().filename().string())) files.push_back(entry.path());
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

std::optional<StudyManifest> read_outline(const ResultsLayout& layout) {
  Json json;
  Warnings none;
  if (!Problems().attempt([&] { json = read_json(layout.outline(), none); })) return std::nullopt;
  const auto member = [&](std::string_view key) { return json.find(key) != nullptr ? *json.find(key) : Json(); };
  const auto count = [&](std::string_view key) { return static_cast<std::size_t>(member(key).integer().value_or(-1)); };
  const auto inputs = Fingerprint::from_text(member("inputs").text());
  const auto initial_seed = member("initialSeed").integer();
  if (member("format").integer() != journal_format || !inputs || !initial_seed ||
      std::max({count("shards"), count("scenarios") - 1, count("runs") - 1}) > most_shards ||
      *initial_seed > INT64_MAX - static_cast<std::int64_t>(count("runs") - 1)) {
    return std::nullopt;
  }
  StudyManifest outline{.terms = {*inputs, count("shards"), member("tables").boolean().value_or(true)},
                        .grid = {count("scenarios"), count("runs"), *initial_seed}};
  const Json warnings = member("warnings");
  for (const Json& warning : warnings.items()) outline.warnings.emplace_back(warning.text());
  return outline;
}

RunRecords find_finished_runs(const Study& study) {
  std::map<std::tuple<Fingerprint, std::int64_t, std::int64_t>, RunRecord> recorded;
  for (const std::filesystem::path& journal : ResultsLayout{study.folder()}.journals()) {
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

void add_journal_records(RunRecords& records, const ResultsLayout& layout, const StudyManifest& outline,
                         std::size_t shard) {
  read_journal(layout.journal(outline.terms, shard), [&](RunRecord record) {
    if (const auto run = outline.grid.run_of(record.scenario, record.seed)) records[*run] = std::move(record);
  });
}

RunRecords read_journals(const ResultsLayout& layout, const StudyManifest& outline, const std::stop_token& stop) {
  RunRecords records;
  for (std::size_t shard = 0; shard < std::min(outline.terms.journals(), outline.grid.size()); ++shard) {
    throw_if_stopped(stop);
    add_journal_records(records, layout, outline, shard);
  }
  return records;
}

void refuse_results_folder(const std::filesystem::path& folder, std::string_view lack) {
  const std::optional<std::filesystem::path> near = results_near(folder);
  std::error_code ignored;
  throw InputError(Place{folder.string()},
                   fmt("{}; {}", is_regular_file(folder, ignored) ? "this is a file" : lack,
                       near ? fmt("did you mean {}?", near->string()) : "a study's results are in OUTPUTFOLDER/NAME"));
}

}  // namespace rackcast
