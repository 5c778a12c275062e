#include "load/settings/input_files.hpp"

#include <glob.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "io/nearest_file.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view import_key = "importFrom";
// Files that import each other many times over multiply.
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

// Two copies of a file count as the same; two folders only if they are one.
bool hold_the_same(const fs::path& one, const fs::path& other) {
  std::error_code failed;
  if (fs::equivalent(one, other, failed)) return true;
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

FoundPath first_found(const std::vector<fs::path>& folders, std::string_view written) {
  if (written.empty()) return {{}, "is empty; it must be a path"};
  std::vector<std::string> searched;
  for (const fs::path& folder : distinct_folders(folders)) {
    const fs::path path = path_under(folder, written);
    if (is_there(path)) return {path};
    searched.push_back(folder.empty() ? "the working directory" : folder.string());
  }
  // A path is shown whole, since its end tells most.
  const std::string shown = Json::of_text(std::string(written.substr(0, 4096))).dump();
  std::string hint;
  for (const fs::path& folder : distinct_folders(folders)) {
    if (hint.empty()) hint = nearest_file_hint(path_under(folder, written));
  }
  if (fs::path(written).is_absolute()) return {written, fmt("is {}, which does not exist{}", shown, hint)};
  return {written, fmt("is {}, which is not in {}{}", shown, join(searched, " or in "), hint)};
}

std::vector<std::string> matches_under(const fs::path& folder, const std::string& pattern) {
  const std::string prefix = pattern.starts_with('/') ? "" : (folder / "").string();
  std::string whole;
  for (const char letter : prefix) {
    if (std::string_view("*?[\\").contains(letter)) whole += '\\';
    whole += letter;
  }
  glob_t found{};
  std::vector<std::string> paths;
  if (glob((whole + pattern).c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) paths.emplace_back(path + prefix.size());
  }
  globfree(&found);
  std::ranges::sort(paths);
  return paths;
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

FoundPath InputFiles::find_path(const Json& where, std::string_view written) const {
  return find_in({"", experiment_folder_, input_root_}, where, written);
}

FoundPath InputFiles::find_reference(const Json& where, std::string_view written) const {
  return find_in({experiment_folder_, input_root_}, where, written);
}

FoundPath InputFiles::find_in(const std::vector<fs::path>& folders, const Json& where, std::string_view written) const {
  if (supplied_.objects.contains(written) || supplied_.traces.contains(written)) return {written};
  FoundPath found = first_found(folders, written);
  if (!found.complaint.empty()) return found;
  for (const fs::path& folder : folders) {
    const fs::path other = path_under(folder, written);
    if (other == found.path || !is_there(other) || hold_the_same(found.path, other)) continue;
    findings_.warnings().add(where.place(),
                             fmt("{} could be {} or {}; the first is used", in_quotes(written),
                                 identity_of_file(found.path).string(), identity_of_file(other).string()));
  }
  return found;
}

std::vector<std::string> InputFiles::matches(std::string_view pattern) const {
  if (pattern.contains('\0')) return {};
  std::string separated(pattern);
  std::ranges::replace(separated, '\\', '/');
  for (const fs::path& folder : distinct_folders({"", experiment_folder_, input_root_})) {
    std::vector<std::string> paths = matches_under(folder, separated);
    if (!paths.empty()) return paths;
  }
  return {};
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
    object = written.is_object() ? with_imports(written) : findings_.refuse_value(written, {}, "one object, in { }");
  });
  being_read_.pop_back();
  objects_[identity] = {object, values_read_ - values_before};
  return object;
}

Json InputFiles::imported_by(const Json& import) {
  const KeyPath path{.key = import_key};
  if (!import.is_text()) return findings_.refuse_value(import, path, "a path");
  const FoundPath found = find_in({fs::path(import.place().file).parent_path(), input_root_}, import, import.text());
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
