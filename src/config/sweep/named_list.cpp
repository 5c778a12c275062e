#include "config/sweep/named_list.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "config/schema/key_case.hpp"
#include "io/text/table_header.hpp"
#include "io/text/text_file.hpp"
#include "io/text/typed_table.hpp"

namespace rackcast {
namespace {

// The key that a heading leads to, or null if the heading is no sweep path.
const Key* key_of_heading(std::string_view heading) {
  const Key* key = nullptr;
  Problems().attempt([&] { key = parse_sweep_path(heading).back().key; });
  return key;
}

// A cell counts as a quoted value in JSON, but its number or date is in the notation of the table, as in "1,5 kW".
std::string cell_in_plain_notation(const TypedTable& table, std::size_t row, std::size_t column, const Key* key) {
  const std::string_view cell = table.text(row, column);
  if (key == nullptr) return std::string(cell);
  if (key->kind == ValueKind::date) return iso_instant(table.time(row, column).value());
  if (!is_numeric(key->kind) || cell.find_first_of(",. '") == std::string::npos) {
    return std::string(cell);
  }
  const std::string_view digits =
      table.holds_number(row, column) ? cell : trim(cell.substr(0, cell.find_first_not_of("0123456789,. '")));
  const std::optional<double> number = table.number_within(row, column, digits);
  return number ? fmt("{}{}", *number, cell.substr(digits.size())) : std::string(cell);
}

// Each row of the table as an object, with a member for each cell that is not empty. Any text can be a label, so a
// note below the table would pass for a scenario that sets nothing. Every row must therefore have all its fields, and
// only the first may leave them empty, as a baseline does.
std::vector<Json> rows_of_table(const std::filesystem::path& file, std::string_view name, Warnings& warnings) {
  const auto file_name = std::make_shared<const std::string>(file.string());
  std::string text = without_byte_order_mark(read_bytes(file), *file_name);
  std::vector<TableColumn> columns{{.name = name, .is_required = true}};
  const TableHeader header = find_table_header(text, *file_name, columns, UnknownColumns::ignore, warnings);
  std::vector<const Key*> keys{nullptr};
  for (std::size_t field = 0; field < header.headings.size(); ++field) {
    if (field == header.fields[0] || is_index_heading(header.headings[field])) continue;
    columns.push_back({.name = header.headings[field], .is_required = true});
    keys.push_back(key_of_heading(header.headings[field]));
  }
  const TypedTable table(std::move(text), *file_name, columns, warnings);
  std::vector<Json> rows;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const Json::Origin origin{file_name, static_cast<std::uint32_t>(table.place(row).line), 0};
    std::vector<JsonMember> cells;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (table.text(row, column).empty()) continue;
      cells.push_back({std::string(columns[column].name),
                       Json::of_text(cell_in_plain_notation(table, row, column, keys[column])).at(origin)});
    }
    if (row > 0 && cells.size() == 1 && !table.text(row, 0).empty()) {
      table.refuse(row, 0, "its row sets nothing, so remove it if it is a note, or make it the first row");
    }
    rows.push_back(Json::of_object(std::move(cells)).at(origin));
  }
  if (rows.empty()) throw InputError(Place{*file_name}, "has no rows; a named list needs at least one");
  return rows;
}

class NamedListReader {
 public:
  NamedListReader(const JsonMember& entry, Findings& findings)
      : label_{.text = entry.key, .definition = entry.value, .list = entry.key}, findings_(findings) {}

  [[nodiscard]] std::vector<Json> rows(const InputFiles& files) const {
    const Json& definition = label_.definition;
    if (definition.members().size() != 1) {
      label_.refuse(findings_, "must have the key table or the key rows, and no other");
      return {};
    }
    const auto& [form, value] = definition.members().front();
    if (form == "rows") {
      if (value.items().empty()) label_.refuse(findings_, "needs a list of at least one object under rows");
      return {value.items().begin(), value.items().end()};
    }
    const FoundPath found =
        value.is_text() ? files.find_path(value.text()) : FoundPath{.complaint = "is no path of a file"};
    std::vector<Json> rows;
    if (!found.complaint.empty()) {
      label_.refuse(findings_, fmt("has a table that {}", found.complaint));
    } else {
      findings_.attempt([&] { rows = rows_of_table(found.path, label_.text, findings_.warnings()); });
    }
    return rows;
  }

  [[nodiscard]] std::vector<SweptPath> read(std::span<const Json> rows) && {
    const std::size_t refusals = findings_.refusal_count();
    for (std::size_t index = 0; index < rows.size(); ++index) add_row(rows[index], index, rows.size());
    if (rows.empty() || findings_.refusal_count() > refusals) return {};
    label_.definition = Json::of_list(std::move(labels_)).at(label_.definition.origin());
    std::vector<SweptPath> paths{std::move(label_)};
    for (ListedPath& listed : paths_) {
      listed.path.definition = Json::of_list(std::move(listed.values)).at(listed.path.definition.origin());
      paths.push_back(std::move(listed.path));
    }
    return paths;
  }

 private:
  struct ListedPath {
    SweptPath path;
    std::vector<Json> values;
  };

  void refuse(const Json& where, std::string_view complaint) const {
    SweptPath{.text = label_.text, .definition = where}.refuse(findings_, complaint);
  }

  void add_row(const Json& row, std::size_t index, std::size_t count) {
    std::string label;
    for (const auto& [heading, value] : row.members()) {
      if (!equal_ignoring_case(heading, label_.text)) {
        add_value(heading, value, index, count);
      } else if (value.is_text() || value.number()) {
        label = value.is_text() ? std::string(value.text()) : value.dump();
      }
    }
    if (label.empty()) return refuse(row, fmt("has a row without a label under {}", label_.text));
    if (!seen_labels_.insert(label).second) {
      return refuse(row, fmt("has the label {} twice; each row needs its own", in_quotes(label)));
    }
    labels_.push_back(Json::of_text(std::move(label)));
  }

  void add_value(const std::string& heading, const Json& value, std::size_t row, std::size_t rows) {
    std::vector<SweepStep> steps;
    try {
      steps = parse_sweep_path(heading);
    } catch (const InputError& error) {
      if (!wrong_headings_.insert(heading).second) return;
      return refuse(value, fmt("sets {}, which {}", in_quotes(heading), error.what()));
    }
    auto listed = std::ranges::find(paths_, steps, [](const ListedPath& known) { return known.path.steps; });
    if (listed == paths_.end()) {
      SweptPath path{.text = heading, .definition = value, .steps = std::move(steps), .list = label_.text};
      path.is_left_alone.assign(rows, true);
      listed = paths_.insert(paths_.end(), {std::move(path), std::vector<Json>(rows)});
    }
    if (!listed->path.is_left_alone[row]) refuse(value, fmt("sets {} twice in one row", listed->path.text));
    listed->path.is_left_alone[row] = false;
    listed->values[row] = value;
  }

  SweptPath label_;
  Findings& findings_;
  std::vector<Json> labels_;
  std::vector<ListedPath> paths_;
  std::unordered_set<std::string> seen_labels_;
  std::unordered_set<std::string> wrong_headings_;
};

}  // namespace

bool is_named_list(const JsonMember& entry) {
  return (entry.value.find("table") != nullptr || entry.value.find("rows") != nullptr) && !entry.key.empty() &&
         entry.key.find_first_of(".[]<>=! ") == std::string::npos &&
         scenario_schema().key_called(in_known_case(entry.key)) == nullptr;
}

std::vector<SweptPath> read_named_list(const JsonMember& entry, const InputFiles& files, Findings& findings) {
  NamedListReader reader(entry, findings);
  const std::vector<Json> rows = reader.rows(files);
  return std::move(reader).read(rows);
}

}  // namespace rackcast
