#include <algorithm>
#include <system_error>

#include "base/text.hpp"
#include "climate/forecast/forecast.hpp"
#include "io/csv_writer.hpp"
#include "io/json_writer.hpp"
#include "io/safe_file.hpp"

namespace rackcast {
namespace {

template <class Number>
std::optional<Number> unless_zero(Number number) {
  return number == 0 ? std::nullopt : std::optional(number);
}

std::string history_csv(const History& history) {
  CsvWriter csv;
  for (const std::string_view column :
       {"name", "section", "chunk", "splits", "status", "submit", "start", "finish", "ncpus", "energy", "wrapper"}) {
    csv.cell(column);
  }
  csv.end_row();
  for (const JobAttempt& attempt : history.attempts) {
    csv.cell(history.names[attempt.name]).cell(history.sections[attempt.section]);
    // Never empty: a reader would then go by the name, and take a member that is a number for the chunk.
    csv.cell(attempt.chunk).cell(std::max<std::int64_t>(attempt.splits, 1));
    csv.cell(attempt.is_completed ? "COMPLETED" : "FAILED");
    csv.cell(attempt.submit_s).cell(attempt.start_s).cell(attempt.finish_s);
    csv.cell(unless_zero(attempt.cpus))
        .cell(unless_zero(attempt.energy_j))
        .cell(unless_zero(attempt.wrapper))
        .end_row();
  }
  return csv.text();
}

std::filesystem::path median_history_file(const std::filesystem::path& folder, std::size_t variant) {
  return folder / std::to_string(variant) / "history.csv";
}

}  // namespace

std::string forecast_json(const Forecast& forecast) {
  JsonWriter json;
  json.begin_object().key("variants").begin_list();
  for (const VariantForecast& variant : forecast.variants) {
    json.begin_object().key("set").begin_object();
    for (const Override& given : variant.overrides) json.key(given.key).value(given.value);
    json.end_object().key("runs").value(variant.runs).key("completed").value(variant.completed);
    json.key("metrics").begin_object();
    for (std::size_t figure = 0; figure < forecast_figures.size(); ++figure) {
      json.key(forecast_figures[figure].key);
      if (const std::optional<Spread>& spread = variant.figures[figure]) {
        json.begin_object().key("p05").value(spread->p05).key("median").value(spread->median);
        json.key("p95").value(spread->p95).end_object();
      } else {
        json.null();
      }
    }
    json.end_object().end_object();
  }
  return json.end_list().end_object().text() + "\n";
}

void refuse_output_over_history(const ForecastRequest& request, const std::filesystem::path& folder) {
  if (!request.history) return;
  const std::size_t variants = combinations_of(request.varied).size();
  for (std::size_t index = 0; index < variants; ++index) {
    std::error_code absent;
    if (!std::filesystem::equivalent(*request.history, median_history_file(folder, index), absent)) continue;
    throw InputError(Place{request.history->string()},
                     fmt("is the history, and -o {} would replace it; give another folder", folder.string()));
  }
}

void write_median_histories(const Forecast& forecast, const std::filesystem::path& folder) {
  for (std::size_t index = 0; index < forecast.variants.size(); ++index) {
    const std::filesystem::path file = median_history_file(folder, index);
    if (const std::optional<History>& history = forecast.variants[index].median_history) {
      make_folders(file.parent_path());
      write_file(file, history_csv(*history));
    } else {
      // That of an earlier forecast would pass for this one's.
      remove_file(file);
    }
  }
}

}  // namespace rackcast
