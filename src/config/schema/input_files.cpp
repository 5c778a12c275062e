#include "config/schema/input_files.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/text.hpp"
#include "config/schema/key_case.hpp"
#include "io/files/matching_files.hpp"
#include "io/files/nearest_file.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view import_key = "importFrom";
// Files that import each other many times over multiply their values, so the number of values has a limit.
constexpr std::size_t most_imported_values = 100'000'000;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return !path.native().contains('\0') && fs::exists(path, ignored);
}

fs::path identity_of_file(const fs::path& path) {
  std::error_code has_none;
  fs::path resolved = fs::canonical(path, has_none);
  return has_none ? path : resolved;
}

// Hidden files are left out, since no reader of traces opens them.
std::set<fs::path> visible_names_in(const fs::path& folder, std::error_code& failed) {
  std::set<fs::path> names;
  for (fs::directory_iterator entry(folder, failed); !failed && entry != fs::end(entry); entry.increment(failed)) {
    if (!entry->path().filename().native().starts_with('.')) names.insert(entry->path().filename());
  }
  return names;
}

// Two copies of a file or of a folder count as the same.
bool hold_the_same(const fs::path& one, const fs::path& other) {
  std::error_code failed;
  if (fs::equivalent(one, other, failed)) return true;
  if (fs::is_directory(one, failed)) {
    const std::set<fs::path> names = visible_names_in(one, failed);
    return !failed && names == visible_names_in(other, failed) && !failed &&
           std::ranges::all_of(names, [&](const fs::path& name) { return hold_the_same(one / name, other / name); });
  }
  if (fs::file_size(one, failed) != fs::file_size(other, failed) || failed) return false;
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

std::vector<fs::path> distinct_folders(const std::vector<fs::path>& folders) {
  std::vector<fs::path> distinct;
  for (const fs::path& folder : folders) {
    if (!std::ranges::contains(distinct, folder)) distinct.push_back(folder);
  }
  return distinct;
}

std::string folder_in_message(const fs::path& folder) {
  return folder.empty() ? "the working directory" : folder.string();
}

FoundPath first_found(const std::vector<fs::path>& folders, std::string_view written) {
  if (written.empty()) return {{}, "is empty; it must be a path"};
  for (const fs::path& folder : folders) {
    const fs::path path = path_under(folder, written);
    if (is_there(path)) return {path};
  }
  std::vector<std::string> searched;
  std::string hint;
  for (const fs::path& folder : distinct_folders(folders)) {
    searched.push_back(folder_in_message(folder));
    if (hint.empty()) hint = nearest_file_hint(path_under(folder, written));
  }
  // A path is shown whole, since its end tells most.
  const std::string shown = Json::of_text(std::string(written.substr(0, 4096))).dump();
  if (fs::path(written).is_absolute()) return {written, fmt("is {}, which does not exist{}", shown, hint)};
  return {written, fmt("is {}, which is not in {}{}", shown, join(searched, " or in "), hint)};
}

// "A or B" if one of the folders holds something other than `found` under the same name, and otherwise nothing.
std::string rival_readings(const fs::path& found, const std::vector<fs::path>& folders, std::string_view written) {
  for (const fs::path& folder : folders) {
    const fs::path other = path_under(folder, written);
    if (other == found || !is_there(other) || hold_the_same(found, other)) continue;
    return fmt("{} or {}", identity_of_file(found).string(), identity_of_file(other).string());
  }
  return "";
}

std::size_t count_json_values(const Json& value) {
  std::size_t count = 1;
  for (const Json& item : value.items()) count += count_json_values(item);
  for (const JsonMember& member : value.members()) count += count_json_values(member.value);
  return count;
}

bool holds_import(const Json& value) {
  return std::ranges::any_of(value.items(), holds_import) ||
         std::ranges::any_of(value.members(), [](const JsonMember& member) {
           return member.key == import_key || holds_import(member.value);
         });
}

}  // namespace

fs::path path_under(const fs::path& folder, std::string_view written) {
  if (!written.contains('\\') || is_there(folder / written)) return folder / written;
  std::string separated(written);
  std::ranges::replace(separated, '\\', '/');
  return folder / separated;
}

InputFiles::InputFiles(const fs::path& experiment, std::optional<fs::path> input_root, const SuppliedInputs& supplied,
                       Findings& findings)
    : experiment_folder_(experiment.parent_path()),
      input_root_(std::move(input_root).value_or("")),
      supplied_(supplied),
      findings_(findings) {}

bool InputFiles::is_supplied(std::string_view written) const {
  return supplied_.objects.contains(written) || supplied_.traces.contains(written) ||
         supplied_.workloads_by_seed.contains(written);
}

FoundPath InputFiles::find_path(std::string_view written) const {
  if (is_supplied(written)) return {written};
  const std::vector<fs::path> folders{"", experiment_folder_, input_root_};
  FoundPath found = first_found(folders, written);
  if (!found.complaint.empty()) return found;
  if (const std::string readings = rival_readings(found.path, folders, written); !readings.empty()) {
    found.complaint =
        fmt("is {}, which could be {}, and they differ; run from the experiment's folder, or write the "
            "whole path",
            in_quotes(written), readings);
  }
  return found;
}

FoundPath InputFiles::find_reference(const Json& where, std::string_view written) const {
  return find_beside(experiment_folder_, where, written);
}

FoundPath InputFiles::find_beside(const fs::path& folder, const Json& where, std::string_view written) const {
  if (is_supplied(written)) return {written};
  const std::vector<fs::path> folders{folder, input_root_};
  FoundPath found = first_found(folders, written);
  if (!found.complaint.empty()) return found;
  if (const std::string readings = rival_readings(found.path, folders, written); !readings.empty()) {
    findings_.warnings().add(where.place(), fmt("{} could be {}; the first is used", in_quotes(written), readings));
  }
  return found;
}

MatchedPaths InputFiles::matches(std::string_view pattern) const {
  MatchedPaths matched{.complaint = "matches no file"};
  if (pattern.contains('\0')) return matched;
  std::string separated(pattern);
  std::ranges::replace(separated, '\\', '/');
  fs::path first_folder;
  for (const fs::path& folder : distinct_folders({"", experiment_folder_, input_root_})) {
    std::vector<std::string> paths = matches_under(folder, separated);
    if (paths.empty() || paths == matched.paths) continue;
    if (!matched.paths.empty()) {
      return {.complaint = fmt("matches other files in {} than in {}; run from the experiment's folder, or write the "
                               "whole path",
                               folder_in_message(first_folder), folder_in_message(folder))};
    }
    matched = {std::move(paths)};
    first_folder = folder;
  }
  return matched;
}

Json InputFiles::read_object(const fs::path& file) {
  const fs::path identity = identity_of_file(file);
  if (const auto known = objects_.find(identity); known != objects_.end()) {
    values_read_ += known->second.values;
    return known->second.object;
  }
  const std::size_t values_before = values_read_;
  Json object = refused_value();
  being_read_.push_back(identity);
  findings_.attempt([&] {
    const auto supplied = supplied_.objects.find(file.native());
    const Json written = supplied != supplied_.objects.end() ? supplied->second : read_json(file, findings_.warnings());
    values_read_ += count_json_values(written);
    object = written.is_object() ? with_imports(with_keys_in_known_case(written, findings_.warnings()))
                                 : findings_.refuse_value(written, {}, "one object, in { }");
  });
  being_read_.pop_back();
  objects_[identity] = {object, values_read_ - values_before};
  return object;
}

Json InputFiles::imported_by(const Json& import) {
  const KeyPath path{.key = import_key};
  if (!import.is_text()) return findings_.refuse_value(import, path, "a path");
  const FoundPath found = find_beside(fs::path(import.place().file).parent_path(), import, import.text());
  if (!found.complaint.empty()) return findings_.refuse(import, path, found.complaint);
  if (std::ranges::contains(being_read_, identity_of_file(found.path))) {
    return findings_.refuse(import, path, fmt("is {}, which closes a cycle of imports", import.describe()));
  }
  if (being_read_.size() >= deepest_json_nesting) {
    return findings_.refuse(import, path, fmt("nests imports deeper than {} levels", deepest_json_nesting));
  }
  Json imported = read_object(found.path);
  if (values_read_ <= most_imported_values || is_refused(imported)) return imported;
  throw InputError(import.place(), fmt("with every importFrom written out, the experiment has more than {}",
                                       count_of(most_imported_values, "value")));
}

Json InputFiles::with_imports(const Json& value) {
  if (!holds_import(value)) return value;
  if (value.is_list()) {
    std::vector<Json> items;
    for (const Json& item : value.items()) items.push_back(with_imports(item));
    return Json::of_list(std::move(items)).at(value.origin());
  }
  std::vector<JsonMember> members;
  for (const JsonMember& member : value.members()) {
    if (member.key != import_key) members.push_back({member.key, with_imports(member.value)});
  }
  const Json* import = value.find(import_key);
  if (import == nullptr || import->is_null()) return Json::of_object(std::move(members)).at(value.origin());
  const Json imported = imported_by(*import);
  if (is_refused(imported)) return refused_value();
  // The imported keys keep their order, which counts in a sweep.
  Json merged = imported;
  for (JsonMember& member : members) merged = merged.with(member.key, std::move(member.value));
  return merged;
}

}  // namespace rackcast
