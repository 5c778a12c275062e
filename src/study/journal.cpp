#include "study/journal.hpp"

#include <fstream>

#include "base/text.hpp"
#include "io/json.hpp"

namespace rackcast {
namespace {

constexpr std::size_t checksum_digits = 16;

std::string checksum_of(std::string_view text) { return fingerprint_of(text).text().substr(0, checksum_digits); }

void read_figure(RunSummary::Count& figure, const Json& value) { figure = value.integer(); }
void read_figure(RunSummary::Amount& figure, const Json& value) { figure = value.number(); }

std::optional<RunRecord> record_in(std::string_view line) {
  if (line.size() <= checksum_digits) return std::nullopt;
  const std::string_view text = line.substr(checksum_digits + 1);
  if (!line.starts_with(checksum_of(text))) return std::nullopt;
  Warnings none;
  const std::size_t tab = text.find('\t');
  const Json json = parse_json(std::string(text.substr(0, tab)), "", none);
  const auto member = [&](std::string_view key) { return json.find(key) != nullptr ? *json.find(key) : Json(); };
  const Json figures = member("figures");
  const Json tables = member("tables");
  const Json findings = member("findings");
  if (figures.items().size() != summary_columns().size()) return std::nullopt;
  RunRecord record{.scenario = member("scenario").integer().value_or(-1),
                   .seed = member("seed").integer().value_or(0),
                   .inputs = Fingerprint::from_text(member("inputs").text()).value_or(Fingerprint{})};
  for (std::size_t index = 0; index < summary_columns().size(); ++index) {
    std::visit([&](auto figure) { read_figure(record.summary.*figure, figures.items()[index]); },
               summary_columns()[index].member);
  }
  record.summary.tasks_unplaceable = member("unplaceable").integer().value_or(0);
  if (tables.items().size() == all_tables.size()) {
    std::ranges::transform(tables.items(), record.tables.emplace().begin(),
                           [](const Json& size) { return size.integer().value_or(0); });
  }
  for (const Json& finding : findings.items()) {
    const std::span<const Json> parts = finding.items();
    if (parts.size() == 2) record.findings.push_back({std::string(parts[0].text()), std::string(parts[1].text())});
  }
  if (tab != std::string_view::npos) record.digest = text.substr(tab + 1);
  return record;
}

}  // namespace

TableSizes table_sizes_in(const std::filesystem::path& folder) {
  TableSizes sizes{};
  for (const Table table : all_tables) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(folder / fmt("{}.parquet", table_name(table)), error);
    sizes[index_of(table)] = error ? 0 : static_cast<std::int64_t>(size);
  }
  return sizes;
}

std::string journal_heading() {
  JsonWriter writer(JsonWriter::Layout::compact);
  writer.begin_object().key("format").value(journal_format).key("figures").begin_list();
  for (const SummaryColumn& column : summary_columns()) writer.value(column.name);
  return writer.end_list().end_object().text();
}

std::string journal_line(const RunRecord& record) {
  JsonWriter writer(JsonWriter::Layout::compact);
  writer.begin_object().key("scenario").value(record.scenario).key("seed").value(record.seed);
  writer.key("inputs").value(record.inputs.text());
  if (record.tables) {
    writer.key("tables").begin_list();
    for (const std::int64_t size : *record.tables) writer.value(size);
    writer.end_list();
  }
  writer.key("figures").begin_list();
  for (const SummaryColumn& column : summary_columns()) {
    std::visit([&](auto figure) { writer.value(record.summary.*figure); }, column.member);
  }
  writer.end_list().key("unplaceable").value(record.summary.tasks_unplaceable).key("findings").begin_list();
  for (const Finding& finding : record.findings) {
    writer.begin_list().value(finding.kind).value(finding.message).end_list();
  }
  std::string text = writer.end_list().end_object().text();
  // Apart from the rest, so that reading a journal need not parse it.
  if (!record.digest.empty()) text.append("\t").append(record.digest);
  return checksum_of(text).append(" ").append(text);
}

void read_journal(const std::filesystem::path& file, const std::function<void(RunRecord)>& on_record) {
  std::ifstream source(file, std::ios::binary);
  std::error_code error;
  // Taking it for empty would lose its runs.
  if (!source && std::filesystem::exists(file, error)) throw InputError(Place{file.string()}, "cannot be read");
  std::string line;
  if (!std::getline(source, line) || line != journal_heading()) return;
  while (std::getline(source, line)) {
    if (std::optional<RunRecord> record = record_in(line)) on_record(std::move(*record));
  }
}

}  // namespace rackcast
