#include "twin/site/conf_lines.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "base/text.hpp"
#include "io/files/matching_files.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/text_file.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_conf_files = 1000;
constexpr std::size_t most_conf_bytes = std::size_t{16} << 20U;
constexpr std::string_view conf_blanks = " \t";

// A line with those that continue it, and without comments.
struct JoinedLine {
  std::string text;
  std::shared_ptr<const std::string> file;
  std::uint32_t first_line = 0;
  std::vector<std::size_t> breaks;  // Where in the text each further line begins.

  [[nodiscard]] Json::Origin origin_at(std::size_t offset) const {
    const auto further = std::ranges::upper_bound(breaks, offset) - breaks.begin();
    return {file, first_line + static_cast<std::uint32_t>(further), 0};
  }
  [[nodiscard]] Place place_at(std::size_t offset) const { return {*file, origin_at(offset).line}; }
};

// `\#` stands for the sign itself.
std::string without_conf_comment(std::string_view line) {
  std::string kept;
  for (const char letter : line) {
    if (letter == '#' && !kept.ends_with('\\')) break;
    if (letter == '#') kept.pop_back();
    kept += letter;
  }
  kept.erase(kept.find_last_not_of(conf_blanks) + 1);
  return kept;
}

// `lines` counts the lines of the file that have been taken.
JoinedLine take_joined_line(std::string_view& rest, const std::shared_ptr<const std::string>& file,
                            std::uint32_t& lines) {
  JoinedLine joined{.file = file, .first_line = lines + 1};
  while (true) {
    const std::string line = without_conf_comment(take_line(rest));
    ++lines;
    if (!is_utf8(line)) throw InputError({*file, lines}, fmt("the line is not UTF-8; {}", save_as_utf8));
    joined.text += line;
    if (!line.ends_with('\\')) return joined;
    joined.text.pop_back();
    if (rest.empty()) return joined;
    joined.breaks.push_back(joined.text.size());
  }
}

ConfLine settings_of_line(const JoinedLine& line) {
  constexpr std::string_view key_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.";
  const std::string_view text = line.text;
  const auto after = [&](std::string_view letters, std::size_t from) {
    return std::min(text.find_first_not_of(letters, from), text.size());
  };
  ConfLine settings;
  for (std::size_t at = after(conf_blanks, 0); at < text.size();) {
    const std::size_t key_end = after(key_letters, at);
    const std::size_t equals = after(conf_blanks, key_end);
    if (key_end == at || !text.substr(equals).starts_with('=')) {
      const bool is_template = text.contains("{{") || text.contains("{%") || text.contains("<%");
      throw InputError(line.place_at(at), fmt("{} is not of the form KEY=VALUE{}", in_quotes(text.substr(at)),
                                              is_template ? "; give the file that this template makes" : ""));
    }
    const std::size_t start = after(conf_blanks, equals + 1);
    const std::size_t quotes = text.substr(start).starts_with('"') ? 1 : 0;
    const std::size_t stop = text.find_first_of(quotes > 0 ? "\"" : conf_blanks, start + quotes);
    if (quotes > 0 && stop == std::string_view::npos) {
      throw InputError(line.place_at(at), fmt("the quote in {} is not closed", in_quotes(text.substr(at))));
    }
    const std::size_t end = std::min(stop, text.size());
    settings.push_back({std::string(text.substr(at, key_end - at)),
                        std::string(text.substr(start + quotes, end - start - quotes)), line.origin_at(at)});
    at = after(conf_blanks, end + quotes);
  }
  return settings;
}

// The PATH of a line `Include PATH`.
std::optional<std::string_view> included_path_in(std::string_view line) {
  line = trim(line);
  const std::size_t blank = line.find_first_of(conf_blanks);
  if (blank == std::string_view::npos || !equal_ignoring_case(line.substr(0, blank), "include")) return std::nullopt;
  const std::string_view path = trim(line.substr(blank));
  if (path.starts_with('=')) return std::nullopt;
  return path.size() > 2 && path.starts_with('"') && path.ends_with('"') ? path.substr(1, path.size() - 2) : path;
}

class ConfReader {
 public:
  void read(const fs::path& file) {
    const auto name = std::make_shared<const std::string>(file.string());
    const std::string text = without_byte_order_mark(read_bytes(file, most_conf_bytes), *name);
    bytes_ += text.size();
    if (bytes_ > most_conf_bytes) throw InputError({*name}, "with this file, the configuration is larger than 16 MiB");
    open_files_.push_back(file);
    std::uint32_t lines = 0;
    for (std::string_view rest = text; !rest.empty();) {
      const JoinedLine line = take_joined_line(rest, name, lines);
      if (const auto path = included_path_in(line.text)) {
        include(*path, file.parent_path(), line.place_at(0));
      } else if (ConfLine settings = settings_of_line(line); !settings.empty()) {
        if (equal_ignoring_case(settings.front().key, "ClusterName")) cluster_ = to_lower(settings.front().text);
        lines_.push_back(std::move(settings));
      }
    }
    open_files_.pop_back();
  }

  [[nodiscard]] std::vector<ConfLine> take_lines() { return std::move(lines_); }

 private:
  [[nodiscard]] bool is_open(const fs::path& file) const {
    std::error_code is_absent;
    return std::ranges::any_of(open_files_, [&](const fs::path& open) { return equivalent(open, file, is_absent); });
  }

  // A configuration is mostly read as a copy, far from /etc/slurm. So a file beside the including one comes first.
  [[nodiscard]] std::vector<fs::path> files_named(std::string path, const fs::path& folder) const {
    if (const std::size_t mark = path.find("%c"); mark != std::string::npos) path.replace(mark, 2, cluster_);
    if (path.contains('\0')) return {};
    std::error_code is_absent;
    const fs::path beside = folder / fs::path(path).filename();
    const bool is_beside = is_regular_file(beside, is_absent);
    if (is_beside && !is_open(beside)) return {beside};
    std::vector<fs::path> files;
    for (const std::string& match : path.contains('*') ? matches_under(folder, path) : std::vector{path}) {
      if (is_regular_file(folder / match, is_absent)) files.push_back(folder / match);
    }
    if (files.empty() && is_beside) files.push_back(beside);
    return files;
  }

  void include(std::string_view path, const fs::path& folder, const Place& place) {
    const std::vector<fs::path> files = files_named(std::string(path), folder);
    if (files.empty()) {
      throw InputError(place, fmt("the included file {} does not exist; put a copy beside this file", in_quotes(path)));
    }
    for (const fs::path& file : files) {
      if (is_open(file)) {
        throw InputError(place, fmt("the Include is circular: it leads back to {}", in_quotes(file.string())));
      }
      if (++files_ > most_conf_files) throw InputError(place, "the configuration has more than 1,000 files");
      read(file);
    }
  }

  std::vector<ConfLine> lines_;
  std::vector<fs::path> open_files_;
  std::string cluster_;  // In lower case, as Slurm has it.
  std::size_t files_ = 1;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<ConfLine> read_conf_lines(const fs::path& file) {
  ConfReader reader;
  reader.read(file);
  return reader.take_lines();
}

void ConfKeys::add(const ConfLine& line) {
  ++lines_;
  for (const SlurmValue& value : line) entries_[to_lower(value.key)] = {&value, lines_};
}

const SlurmValue* ConfKeys::find(std::initializer_list<std::string_view> spellings) const {
  Entry latest;
  for (const std::string_view spelling : spellings) {
    const auto found = entries_.find(to_lower(spelling));
    if (found != entries_.end() && found->second.line > latest.line) latest = found->second;
  }
  return latest.value != nullptr || defaults_ == nullptr ? latest.value : defaults_->find(spellings);
}

void for_each_line_of(std::string_view kind, const std::vector<ConfLine>& lines,
                      const std::function<void(const SlurmValue& name, const ConfKeys& keys)>& visit) {
  ConfKeys defaults;
  for (const ConfLine& line : lines) {
    if (!equal_ignoring_case(line.front().key, kind)) continue;
    if (line.front().is("DEFAULT")) {
      defaults.add(line);
      continue;
    }
    ConfKeys keys(&defaults);
    keys.add(line);
    visit(line.front(), keys);
  }
}

}  // namespace rackcast
