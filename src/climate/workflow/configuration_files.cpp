#include "climate/workflow/configuration_files.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <set>

#include "base/text.hpp"
#include "climate/workflow/configuration.hpp"
#include "climate/workflow/known_keys.hpp"
#include "climate/workflow/merging.hpp"
#include "climate/workflow/words.hpp"
#include "io/text/text_file.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_configuration_paths = 1000;
constexpr std::size_t most_configuration_text_bytes = 2 * largest_yaml_bytes;

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_yaml_name(std::string_view name) { return name.ends_with(".yml") || name.ends_with(".yaml"); }

bool is_autosubmit3_name(std::string_view name) {
  return name.ends_with(".conf") && (name.starts_with("expdef_") || name.starts_with("autosubmit_") ||
                                     name.starts_with("jobs_") || name.starts_with("platforms_"));
}

std::vector<fs::path> files_named(const fs::path& folder, bool (*is_wanted)(std::string_view)) {
  std::vector<fs::path> files = entries_named(folder, is_wanted);
  std::erase_if(files, is_folder);
  return files;
}

fs::path folder_above(const fs::path& folder) {
  std::error_code ignored;
  return fs::absolute(folder / "..", ignored).lexically_normal();
}

void replace_ignoring_case(std::string& text, std::string_view upper_word, const std::string& replacement) {
  const std::size_t found = to_upper(text).find(upper_word);
  if (found != std::string::npos) text.replace(found, upper_word.size(), replacement);
}

// Makes a bare CUSTOM_CONFIG the PRE of a map, and returns that map.
YamlNode includes_of(YamlNode& file) {
  YamlNode* defaults = file.find("DEFAULT");
  YamlNode* includes = defaults == nullptr ? nullptr : defaults->find("CUSTOM_CONFIG");
  if (includes == nullptr) return {};
  if (includes->is(YamlNode::Kind::text) || includes->is(YamlNode::Kind::list)) {
    YamlNode paths = *includes;
    includes->entry("PRE") = std::move(paths);
  }
  return *includes;
}

// In an INI file, [DEFAULT] is no job or platform: its keys hold in every section that lacks them.
YamlNode with_defaults_written_out(YamlNode sections, Substitution& budget) {
  const YamlNode* defaults = sections.find("DEFAULT");
  if (defaults == nullptr) return sections;
  budget.spend_memory(sections.keys().size() * defaults->size_bytes(), *defaults);
  YamlNode others(YamlNode::Kind::map, sections.origin());
  for (const std::string& name : sections.keys()) {
    if (name == "DEFAULT") continue;
    YamlNode& section = others.entry(name) = std::move(*sections.find(name));
    for (const std::string& key : defaults->keys()) {
      if (section.find(key) == nullptr) section.entry(key) = *defaults->find(key);
    }
  }
  return others;
}

bool starts_with_known_key(std::string_view line) {
  static const std::set<std::string_view> known = [] {
    std::set<std::string_view> keys;
    for (const std::string_view map : known_maps()) {
      for (const std::string_view key : known_keys_of(map)) keys.insert(key);
    }
    return keys;
  }();
  const std::size_t blank = line.find_first_of(" \t");
  return blank != std::string_view::npos && known.contains(to_upper(line.substr(0, blank)));
}

// An indented `PROCESSORS 1024` continues the value above it, and so is lost.
std::optional<std::string_view> line_that_lacks_equals(std::string_view key, std::string_view value) {
  constexpr auto lists = std::to_array<std::string_view>(
      {"DATELIST", "MEMBERS", "DEPENDENCIES", "JOBS_IN_WRAPPER", "RUN_ONLY_MEMBERS", "TWO_STEP_START"});
  bool may_go_on = true;
  for (const std::string_view line : split(value, '\n')) {
    if (!may_go_on || starts_with_known_key(line)) return line;
    may_go_on =
        std::ranges::contains(lists, key) || line.ends_with(',') || (value.starts_with('[') && !line.ends_with(']'));
  }
  return std::nullopt;
}

// A line that starts with a key that we read has two readings, and is refused.
void check_continued_ini_lines(const YamlNode& sections, Warnings& warnings) {
  for (const YamlNode& section : sections.items()) {
    for (const std::string& key : section.keys()) {
      const YamlNode& value = *section.find(key);
      const std::optional<std::string_view> line = line_that_lacks_equals(key, value.text());
      if (!line) continue;
      const std::string message =
          fmt("{} is read as part of the value of {}; a key of its own needs an =", in_quotes(*line), in_quotes(key));
      if (starts_with_known_key(*line)) throw InputError(value.place(), message);
      warnings.add(value.place(), message);
    }
  }
}

// The kind of `jobs_a000.conf` is "jobs".
std::string kind_of_autosubmit3_file(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.substr(0, name.find('_'));
}

// Autosubmit 3 reads one file of each kind, that which has the experiment's id in its name. Others are spare copies.
std::vector<fs::path> without_spare_copies(const std::vector<fs::path>& paths, const fs::path& root) {
  std::map<std::string, std::vector<fs::path>> of_kind;
  for (const fs::path& path : paths) of_kind[kind_of_autosubmit3_file(path)].push_back(path);
  const auto definitions = of_kind.find("expdef");
  const std::string ending = definitions != of_kind.end() && definitions->second.size() == 1
                                 ? definitions->second.front().filename().string().substr(definitions->first.size())
                                 : fmt("_{}.conf", (root / "").parent_path().filename().string());
  std::vector<fs::path> chosen;
  for (const auto& [kind, files] : of_kind) {
    const fs::path own = files.size() == 1 ? files.front() : files.front().parent_path() / (kind + ending);
    if (!std::ranges::contains(files, own)) {
      throw InputError(
          Place{files.back().string()},
          fmt("Autosubmit reads only one {}_*.conf, and none of the {} here is called {}; remove the others", kind,
              files.size(), in_quotes(own.filename().string())));
    }
    chosen.push_back(own);
  }
  return chosen;
}

class ConfigurationFinder {
 public:
  ConfigurationFinder(fs::path root, Substitution& substitution, Warnings& warnings)
      : root_(std::move(root)), substitution_(substitution), warnings_(warnings) {}

  ConfigurationFiles read_yaml_files(const std::vector<fs::path>& paths) {
    ConfigurationFiles files;
    for (const bool wants_minimal : {true, false}) {
      for (const fs::path& path : paths) {
        if (path.stem().string().ends_with("minimal") != wants_minimal) continue;
        if (auto file = read_yaml_once(path)) (wants_minimal ? files.minimal : files.main).push_back(std::move(*file));
      }
    }
    if (const YamlNode* expid = value_at(known_, "DEFAULT.EXPID")) own_expid_ = *expid;
    const YamlNode includes = includes_of(known_);
    include_all(includes.find("PRE"), files.pre);
    include_all(includes.find("POST"), files.post);
    return files;
  }

  ConfigurationFiles read_autosubmit3_files(const std::vector<fs::path>& paths) {
    ConfigurationFiles files;
    for (const fs::path& path : without_spare_copies(paths, root_)) {
      YamlNode sections = parse_ini(text_of(path), path.string(), warnings_);
      substitution_.spend_memory(sections.size_bytes(), sections);
      check_continued_ini_lines(sections, warnings_);
      YamlNode& file = files.main.emplace_back(YamlNode::Kind::map, sections.origin());
      const std::string kind = kind_of_autosubmit3_file(path);
      if (sections.keys().empty()) warnings_.add(sections.place(), "is empty");
      if (kind == "jobs" || kind == "platforms") {
        file.entry(kind) = with_defaults_written_out(std::move(sections), substitution_);
        continue;
      }
      for (const std::string& key : sections.keys()) {
        (key == "WRAPPER" ? file.entry("WRAPPERS") : file).entry(key) = std::move(*sections.find(key));
      }
    }
    return files;
  }

 private:
  void count_path(const fs::path& path) {
    if (++paths_ > most_configuration_paths) {
      throw InputError(Place{path.string()},
                       fmt("the configuration names more than {}", count_of(most_configuration_paths, "file")));
    }
  }

  std::string text_of(const fs::path& path) {
    count_path(path);
    std::string bytes = read_bytes(path, largest_yaml_bytes);
    text_bytes_ += bytes.size();
    if (text_bytes_ > most_configuration_text_bytes) {
      throw InputError(Place{path.string()}, fmt("the files of the configuration hold more than {} MiB",
                                                 most_configuration_text_bytes >> 20U));
    }
    return utf8_text(std::move(bytes), path.string());
  }

  std::optional<YamlNode> read_yaml_once(const fs::path& path) {
    std::error_code error;
    const fs::path canonical = fs::canonical(path, error);
    if (!seen_.insert(error ? path : canonical).second) return std::nullopt;
    YamlNode file = parse_yaml(text_of(path), path.string(), warnings_, substitution_.stop());
    if (file.is(YamlNode::Kind::unset)) return std::nullopt;
    const Setting is_misc = Setting(file)["AS_MISC"];
    if (equal_ignoring_case(is_misc.written(), "true")) return std::nullopt;
    substitution_.spend_memory(2 * file.size_bytes(), file);
    includes_of(file);
    // A project's file often keeps the id of the experiment for which it was first written.
    YamlNode* defaults = file.find("DEFAULT");
    if (own_expid_ && defaults != nullptr && defaults->find("EXPID") != nullptr) defaults->entry("EXPID") = *own_expid_;
    merge_over(known_, file);
    return file;
  }

  [[nodiscard]] fs::path project_folder() {
    const YamlNode* project = known_.find("PROJECT");
    const YamlNode* destination = project == nullptr ? nullptr : project->find("PROJECT_DESTINATION");
    const std::string folder = destination == nullptr ? "project_files" : substitution_.resolved(*destination, known_);
    return root_ / "proj" / folder;
  }

  // Autosubmit passes over an included file that is missing, but it would first have fetched the project.
  void refuse_unfetched_project(const YamlNode& path) {
    if (!to_upper(path.text()).contains("%PROJDIR%")) return;
    const std::string type = to_lower(Setting(known_)["PROJECT"]["PROJECT_TYPE"].written());
    if ((type != "git" && type != "svn" && type != "local") || is_folder(project_folder())) return;
    throw InputError(path.place(),
                     fmt("CUSTOM_CONFIG names {}, but the project's folder {} does not exist; put the project there, "
                         "or give conf/metadata/experiment_data.yml, which Autosubmit has merged",
                         in_quotes(path.text()), project_folder().string()));
  }

  [[nodiscard]] fs::path path_from(std::string written) {
    replace_ignoring_case(written, "%PROJDIR%", project_folder().string());
    replace_ignoring_case(written, "%ROOTDIR%", root_.string());
    const char* home = std::getenv("HOME");
    if (written.starts_with("~/") && home != nullptr) written.replace(0, 1, home);
    std::error_code ignored;
    if (!fs::exists(root_ / written, ignored)) std::ranges::replace(written, '\\', '/');
    return (root_ / written).lexically_normal();
  }

  void include_all(const YamlNode* paths, std::vector<YamlNode>& layer) {
    if (paths == nullptr) return;
    const bool is_list = paths->is(YamlNode::Kind::list);
    for (const YamlNode& entry : is_list ? paths->items() : std::span(paths, 1)) {
      if (!entry.items().empty()) throw InputError(entry.place(), "DEFAULT.CUSTOM_CONFIG must hold paths");
      if (entry.origin().is_cut) {
        throw InputError(entry.place(), fmt("DEFAULT.CUSTOM_CONFIG has {}; a comma in braces ends it, so put quotes "
                                            "around the paths",
                                            in_quotes(entry.text())));
      }
      for (const std::string_view word : words_of(entry.text(), is_list ? "" : ", \t\n")) {
        // Files are read one at a time, since a path may use what the files before it have set.
        const YamlNode path(std::string(word), entry.origin());
        refuse_unfetched_project(path);
        const std::string resolved = substitution_.resolved(path, known_);
        const bool is_several = resolved.starts_with('[') && resolved.ends_with(']');
        for (const std::string_view one : words_of(resolved, is_several ? "[]," : "")) {
          include(path_from(std::string(one)), entry.place(), layer);
        }
      }
    }
  }

  void include(const fs::path& path, const Place& named_at, std::vector<YamlNode>& layer) {
    std::error_code error;
    if (fs::status(path, error).type() == fs::file_type::not_found) {
      count_path(path);
      warnings_.add(named_at, fmt("CUSTOM_CONFIG names {}, which does not exist; it is left out", path.string()));
      return;
    }
    for (const fs::path& one : is_folder(path) ? files_named(path, is_yaml_name) : std::vector{path}) {
      if (fs::is_other(one, error)) throw InputError(named_at, fmt("CUSTOM_CONFIG names {}, no file", one.string()));
      std::optional<YamlNode> file = read_yaml_once(one);
      if (!file) {
        count_path(one);
        continue;
      }
      const YamlNode includes = includes_of(*file);
      include_all(includes.find("PRE"), layer);
      layer.push_back(std::move(*file));
      include_all(includes.find("POST"), layer);
    }
  }

  fs::path root_;
  Substitution& substitution_;
  Warnings& warnings_;
  YamlNode known_;                     // All files read so far, as written: what the placeholders of paths refer to.
  std::optional<YamlNode> own_expid_;  // As the files of `conf` give it, once those are read.
  std::set<fs::path> seen_;
  std::size_t paths_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace

std::vector<fs::path> entries_named(const fs::path& folder, bool (*is_wanted)(std::string_view)) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.') && is_wanted(name)) entries.push_back(entry->path());
  }
  if (error) throw InputError(Place{folder.string()}, fmt("cannot be read: {}", error.message()));
  std::ranges::sort(entries, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
  return entries;
}

bool holds_configuration(const fs::path& conf_folder) {
  return is_folder(conf_folder) &&
         !(files_named(conf_folder, is_yaml_name).empty() && files_named(conf_folder, is_autosubmit3_name).empty());
}

ConfigurationFiles read_configuration_files(const fs::path& path, Substitution& substitution, Warnings& warnings) {
  if (!is_folder(path)) {
    if (is_autosubmit3_name(path.filename().string())) {
      throw InputError(Place{path.string()}, "this is one of several Autosubmit 3 files; give their folder instead");
    }
    ConfigurationFiles files =
        ConfigurationFinder(folder_above(path / ".."), substitution, warnings).read_yaml_files({path});
    if (files.minimal.empty() && files.main.empty()) {
      warnings.add(Place{path.string()}, "holds no configuration: it is empty, or has AS_MISC: true");
    }
    return files;
  }
  const fs::path folder = is_folder(path / "conf") ? path / "conf" : path;
  if (!holds_configuration(folder)) {
    throw InputError(Place{folder.string()},
                     "holds no configuration: no *.yml or *.yaml, and no expdef_*.conf or jobs_*.conf");
  }
  ConfigurationFinder finder(folder_above(folder), substitution, warnings);
  const std::vector<fs::path> yaml_files = files_named(folder, is_yaml_name);
  return yaml_files.empty() ? finder.read_autosubmit3_files(files_named(folder, is_autosubmit3_name))
                            : finder.read_yaml_files(yaml_files);
}

}  // namespace rackcast
