// The folder of `forecast -o`.

#include <algorithm>
#include <deque>
#include <ranges>
#include <system_error>
#include <utility>

#include "base/text.hpp"
#include "climate/forecast/forecast.hpp"
#include "io/files/file_blocks.hpp"
#include "io/files/lock_file.hpp"
#include "io/files/own_files.hpp"
#include "io/files/safe_file.hpp"
#include "io/text/csv_writer.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

// The columns by which a file of any release is recognised. Newer columns follow them.
constexpr std::string_view median_history_header =
    "name,section,chunk,splits,status,submit,start,finish,ncpus,energy,wrapper";

template <class Number>
std::optional<Number> unless_zero(Number number) {
  return number == 0 ? std::nullopt : std::optional(number);
}

void write_history_csv(const History& history, SafeFile& file, const std::stop_token& stop) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 16U;
  file.write(fmt("{},share_of_chunk\n", median_history_header));
  CsvWriter csv;
  for (const JobAttempt& attempt : history.attempts) {
    csv.cell(history.names[attempt.name]).cell(history.sections[attempt.section]);
    // Never empty: a reader would then go by the name, and take a member that is a number for the chunk.
    csv.cell(attempt.chunk).cell(std::max<std::int64_t>(attempt.splits, 1));
    csv.cell(attempt.is_completed ? "COMPLETED" : "FAILED");
    csv.cell(attempt.submit_s).cell(attempt.start_s).cell(attempt.finish_s);
    csv.cell(unless_zero(attempt.cpus)).cell(unless_zero(attempt.energy_j)).cell(unless_zero(attempt.wrapper));
    csv.cell(unless_zero(attempt.share_of_chunk));
    if (csv.end_row().text().size() < piece_bytes) continue;
    throw_if_stopped(stop);
    file.write(std::exchange(csv, {}).text());
  }
  file.write(csv.text());
  file.complete();
}

fs::path median_history_file(const fs::path& folder, std::size_t variant) {
  return folder / std::to_string(variant) / "history.csv";
}

// A machine that crashed may have left it empty.
bool is_median_history(const fs::path& file) {
  std::error_code absent;
  if (!fs::is_regular_file(fs::symlink_status(file, absent))) return false;
  const std::string start = read_first_bytes(file, median_history_header.size());
  return start.empty() || start == median_history_header;
}

bool is_history_of(const ForecastRequest& request, const fs::path& file) {
  std::error_code absent;
  return std::ranges::any_of(request.histories,
                             [&](const fs::path& path) { return fs::equivalent(path, file, absent); });
}

// The temporary files of the variants that are being written are in use. Any other temporary file is from a forecast
// that was killed. Returns the files that look like a forecast's and stay.
std::vector<fs::path> remove_earlier_histories(const Forecast& forecast, const ForecastRequest& request,
                                               const fs::path& folder) {
  const OwnFiles own(folder);
  std::vector<fs::path> leftovers;
  for (std::size_t index = 0; index < most_forecast_variants; ++index) {
    const bool is_in_use = index < forecast.variants.size() && forecast.variants[index].median_history;
    const fs::path file = median_history_file(folder, index);
    const bool has_history = is_median_history(file);
    const bool is_outdated = has_history && !is_history_of(request, file) && !own.is_of_user(file);
    const bool has_stale_temporary = !is_in_use && is_median_history(temporary_file_of(file));
    if (is_outdated) remove_file(file);
    if (has_history && !is_outdated) leftovers.push_back(file);
    if (has_stale_temporary) remove_file(temporary_file_of(file));
    std::error_code is_not_empty;
    if ((is_outdated || has_stale_temporary) && !fs::is_symlink(file.parent_path(), is_not_empty)) {
      fs::remove(file.parent_path(), is_not_empty);
    }
  }
  return leftovers;
}

}  // namespace

void refuse_output_over_history(const ForecastRequest& request, const fs::path& folder) {
  const std::size_t variants = combinations_of(request.varied).size();
  for (std::size_t index = 0; index < variants; ++index) {
    if (!is_history_of(request, median_history_file(folder, index))) continue;
    throw InputError(Place{median_history_file(folder, index).string()},
                     fmt("is the history, and -o {} would replace it; give another folder", folder.string()));
  }
  for (std::size_t index = 0; index < variants; ++index) {
    OwnFiles(folder).refuse_if_of_user(median_history_file(folder, index));
  }
}

void write_median_histories(const Forecast& forecast, const ForecastRequest& request, const fs::path& folder,
                            const Reporter& reporter) {
  make_folders(folder);
  LockFile lock(folder / ".forecast.lock");
  wait_for_lock([&] { return lock.try_hold(0, LockFile::Hold::alone); }, reporter.stop);
  std::deque<SafeFile> temporaries;
  std::vector<fs::path> files;
  for (std::size_t index = 0; index < forecast.variants.size(); ++index) {
    if (!forecast.variants[index].median_history) continue;
    const fs::path file = median_history_file(folder, index);
    make_folders(file.parent_path());
    write_history_csv(*forecast.variants[index].median_history, temporaries.emplace_back(file), reporter.stop);
    files.push_back(file);
  }
  std::vector<fs::path> leftovers;
  OwnFiles(folder).write(files, [&] {
    // The first variant goes first and comes last, so a folder that has it has them all.
    leftovers = remove_earlier_histories(forecast, request, folder);
    for (SafeFile& temporary : temporaries | std::views::reverse) temporary.commit();
  });
  if (leftovers.empty()) return;
  reporter.warnings.add(
      Place{leftovers.front().string()},
      fmt("is not of this forecast, and is left as it is ({} in all)", count_of(leftovers.size(), "file")));
}

}  // namespace rackcast
