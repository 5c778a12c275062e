#include "results/report/page.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "base/version.hpp"
#include "io/safe_file.hpp"

namespace rackcast {

JsonWriter begin_page(std::string_view kind, std::string_view title, std::span<const std::string> warnings) {
  constexpr std::size_t most_warnings = 100;
  constexpr std::size_t longest_warning = 1000;
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("kind").value(kind).key("title").value(page_label(title)).key("version").value(version());
  json.key("warning_count").value(warnings.size()).key("warnings").begin_list();
  for (const std::string& warning : warnings.first(std::min(warnings.size(), most_warnings))) {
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

std::string page_label(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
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
  return (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

}  // namespace rackcast
