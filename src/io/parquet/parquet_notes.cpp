#include "io/parquet/parquet_notes.hpp"

#include <arrow/result.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>

#include <nlohmann/json.hpp>

#include "base/units.hpp"
#include "io/parquet/arrow_schema.hpp"

namespace rackcast {
namespace {

void add_arrow_notes(WriterNotes& notes, const std::string& base64) {
  PARQUET_ASSIGN_OR_THROW(const std::string message, arrow::util::base64_decode(base64));
  for (const ArrowField& field : arrow_fields(message)) {
    if (field.duration_scale) notes.durations[field.name] = *field.duration_scale;
    if (field.extension == "pandas.period") {
      notes.unreadable[field.name] = "holds pandas periods; convert it with .dt.to_timestamp()";
    }
  }
}

// Empty if the value is no object, or has no text under the key.
std::string noted_text(const nlohmann::json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

// Spark stores "interval day to second", and any part of that span, as microseconds. It stores "interval year to
// month", and either half of it, as months.
void add_spark_notes(WriterNotes& notes, const nlohmann::json& schema) {
  if (!schema.contains("fields")) return;
  for (const nlohmann::json& field : schema["fields"]) {
    const std::string type = noted_text(field, "type");
    if (type.starts_with("interval year") || type.starts_with("interval month")) {
      notes.unreadable[noted_text(field, "name")] =
          "holds Spark intervals of months, which have no fixed length; use an interval of days to seconds";
    } else if (type.starts_with("interval ")) {
      notes.durations[noted_text(field, "name")] = {.divisor = 1000};
    }
  }
}

void add_index_range(WriterNotes& notes, const std::string& name, const nlohmann::json& range, std::int64_t rows) {
  const auto start = range.at("start").get<std::int64_t>();
  const auto step = range.at("step").get<std::int64_t>();
  const Int128 length = Int128{range.at("stop").get<std::int64_t>()} - start;
  if (rows == 0 || (step != 0 && (length + step - (step > 0 ? 1 : -1)) / step == rows)) {
    notes.index_ranges[name] = {start, step};
  } else {
    notes.lost_indexes.insert(name);
  }
}

void add_pandas_notes(WriterNotes& notes, const nlohmann::json& frame, std::int64_t rows) {
  if (!frame.contains("index_columns") || !frame.contains("columns")) return;
  for (const nlohmann::json& index : frame["index_columns"]) {
    const std::string name = noted_text(index, "name");
    if (noted_text(index, "kind") == "range" && !name.empty()) add_index_range(notes, name, index, rows);
  }
  for (const nlohmann::json& column : frame["columns"]) {
    if (noted_text(column, "numpy_type").starts_with("timedelta")) {
      notes.pandas_timedeltas.insert(noted_text(column, "name"));
    }
  }
}

}  // namespace

WriterNotes writer_notes_in(const parquet::FileMetaData& metadata) {
  WriterNotes notes;
  const auto& pairs = metadata.key_value_metadata();
  for (std::int64_t pair = 0; pairs && pair < pairs->size(); ++pair) {
    const std::string& key = pairs->key(pair);
    const std::string& value = pairs->value(pair);
    if (key == own_note_key) notes.own = value;
    if (key == "ARROW:schema") add_arrow_notes(notes, value);
    if (key == "org.apache.spark.sql.parquet.row.metadata" && value.contains("interval ")) {
      add_spark_notes(notes, nlohmann::json::parse(value));
    }
    // Python may write NaN, which is no JSON, among a frame's attributes. The stored columns need no note of pandas.
    if (key == "pandas") add_pandas_notes(notes, nlohmann::json::parse(value, nullptr, false), metadata.num_rows());
  }
  return notes;
}

}  // namespace rackcast
