#include "results/report/page.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "base/version.hpp"
#include "io/files/safe_file.hpp"

namespace rackcast {
namespace {

bool starts_outside_path(std::string_view text, std::size_t at) {
  if (at > 0 && !std::string_view(" \"'=(,").contains(text[at - 1])) return false;
  const std::string_view rest = text.substr(at);
  return (rest.starts_with('/') && !rest.starts_with("/ ")) || rest.starts_with('~') || rest.starts_with("../");
}

// A path may stand alone, in a label such as "jobs (pathToFile=/data/a/jobs, deferAll=true)", or in JSON text. It may
// hold blanks, so it is taken to last until what ends a value in those.
std::string without_outside_folders(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size();) {
    if (!starts_outside_path(text, at)) {
      shown += text[at++];
      continue;
    }
    const std::size_t end = std::min({text.find('"', at), text.find(", ", at), text.find(": ", at), text.size()});
    const std::string_view path = text.substr(at, end - at);
    shown += path.contains('/') ? page_title_of(path) : std::string(path);
    at = end;
  }
  return shown;
}

}  // namespace

JsonWriter begin_page(std::string_view kind, std::string_view title, const PageWarnings& warnings) {
  constexpr std::size_t most_warnings = 100;
  constexpr std::size_t longest_warning = 1000;
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("kind").value(kind).key("title").value(page_label(title)).key("version").value(version());
  json.key("warning_count").value(warnings.count).key("warnings").begin_list();
  for (const std::string& warning : warnings.shown.first(std::min(warnings.shown.size(), most_warnings))) {
    json.value(page_label(warning, longest_warning));
  }
  json.end_list();
  return json;
}

void write_page(JsonWriter data, const std::filesystem::path& file) {
  const std::string_view json = data.end_object().text();
  SafeFile page(file);
  page.write(page_before_data);
  // Only a "<" can end a script element or change how it is read, and JSON has it only in strings.
  std::string escaped;
  std::size_t from = 0;
  for (std::size_t at = json.find('<'); at != std::string_view::npos; at = json.find('<', from)) {
    escaped.append(json.substr(from, at - from)).append("\\u003c");
    from = at + 1;
  }
  page.write(escaped);
  page.write(json.substr(from));
  page.write(page_after_data);
  page.commit();
}

bool is_whole_page(const std::filesystem::path& file) { return file_ends_with(file, "</html>\n"); }

std::string page_label(std::string_view written, std::size_t most_bytes) {
  std::string text = without_outside_folders(written);
  if (text.size() <= most_bytes) return text;
  const auto start_of_character = [&](std::size_t at) {
    for (int step = 0; step < 3 && !starts_character(text[at]); ++step) --at;
    return at;
  };
  return fmt("{}...{}", text.substr(0, start_of_character(most_bytes / 2)),
             text.substr(start_of_character(text.size() - (most_bytes / 2))));
}

std::string page_title_of(const std::filesystem::path& path) {
  std::error_code no_working_folder;
  const std::filesystem::path whole = std::filesystem::absolute(path, no_working_folder).lexically_normal();
  const auto name_of = [](const std::filesystem::path& named) {
    return (named.has_filename() ? named : named.parent_path()).filename().string();
  };
  const char* home = std::getenv("HOME");
  return home != nullptr && name_of(whole) == name_of(home) ? "home" : name_of(whole);
}

}  // namespace rackcast
