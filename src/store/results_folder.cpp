#include "store/results_folder.hpp"

#include <utility>

#include "base/text.hpp"
#include "base/version.hpp"
#include "io/files/safe_file.hpp"
#include "io/json/json.hpp"

namespace rackcast {
namespace {

constexpr std::string_view journal_ending = ".runs";

// Other files in the journal folder are the user's.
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

// The path with each folder that is not there replaced by the nearest spelling that is.
std::filesystem::path nearest_folder(const std::filesystem::path& written) {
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
  const std::filesystem::path meant = nearest_folder(written);
  std::vector<std::filesystem::path> candidates{meant};
  for (const std::string& name : folder_names_in(meant)) candidates.push_back(meant / name);
  for (const std::filesystem::path& folder : candidates) {
    if (std::error_code ignored; folder != written && exists(ResultsLayout{folder}.manifest(), ignored)) return folder;
  }
  return std::nullopt;
}

}  // namespace

std::filesystem::path ResultsLayout::journal(const StudyKey& key, std::size_t shard) const {
  return journal_folder() / fmt("{:016x}-{}-of-{}{}", key.inputs.high, shard, key.journals(), journal_ending);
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

void write_manifest(const ResultsLayout& layout, const StudyManifest& study) {
  JsonWriter writer;
  writer.begin_object().key("format").value(journal_format).key("version").value(version());
  writer.key("inputs").value(study.key.inputs.text());
  writer.key("shards").value(study.key.shards).key("tables").value(study.key.writes_tables);
  writer.key("scenarios").value(study.grid.scenarios).key("runs").value(study.grid.seeds);
  if (!study.period.empty()) writer.key("period").value(study.period);
  writer.key("initialSeed").value(study.grid.initial_seed).key("warnings").list(study.warnings);
  write_file(layout.manifest(), writer.end_object().text() + "\n");
}

std::optional<StudyManifest> read_manifest(const ResultsLayout& layout) {
  Json json;
  Warnings none;
  if (!Problems().attempt([&] { json = read_json(layout.manifest(), none); })) return std::nullopt;
  const auto count = [&](std::string_view key) { return static_cast<std::size_t>(json[key].integer().value_or(-1)); };
  const auto inputs = Fingerprint::from_text(json["inputs"].text());
  const auto initial_seed = json["initialSeed"].integer();
  if (json["format"].integer() != journal_format || !inputs || !initial_seed ||
      std::max({count("shards"), count("scenarios") - 1, count("runs") - 1}) > most_shards ||
      *initial_seed > INT64_MAX - static_cast<std::int64_t>(count("runs") - 1)) {
    return std::nullopt;
  }
  StudyManifest manifest{.key = {*inputs, count("shards"), json["tables"].boolean().value_or(true)},
                         .grid = {count("scenarios"), count("runs"), *initial_seed}};
  manifest.period = json["period"].text();
  for (const Json& warning : json["warnings"].items()) manifest.warnings.emplace_back(warning.text());
  return manifest;
}

void add_journal_records(RunRecords& records, const ResultsLayout& layout, const StudyManifest& manifest,
                         std::size_t shard) {
  read_journal(layout.journal(manifest.key, shard), [&](RunRecord record) {
    if (const auto run = manifest.grid.run_of(record.scenario, record.seed)) records[*run] = std::move(record);
  });
}

RunRecords read_journals(const ResultsLayout& layout, const StudyManifest& manifest, const std::stop_token& stop) {
  RunRecords records;
  for (std::size_t shard = 0; shard < std::min(manifest.key.journals(), manifest.grid.size()); ++shard) {
    throw_if_stopped(stop);
    add_journal_records(records, layout, manifest, shard);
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
