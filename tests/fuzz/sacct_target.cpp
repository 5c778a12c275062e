#include <cmath>

#include "climate/history/formats.hpp"
#include "climate/workflow/words.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "io/text/text_file.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast::testing {
namespace {

constexpr const char* sacct_file = "jobs.txt";

double plain_duration_ms(std::string_view field) {
  const std::vector<std::string_view> parts = words_of(field, "-:");
  double total_ms = 0;
  double unit_ms = 1000;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    total_ms += number_by_libc(parts[parts.size() - 1 - place]).value() * unit_ms;
    unit_ms *= place < 2 ? 60 : 24;
  }
  return total_ms;
}

void check_durations(const std::string& text) {
  SacctRows rows(text, sacct_file, "sacct");
  const SacctRows::Column column = rows.column({"TotalCPU", "Elapsed"});
  while (column && rows.next()) {
    const std::optional<Millis> duration = rows.duration(column);
    if (!duration) continue;
    const double expected_ms = plain_duration_ms(rows.text(column));
    invariant(std::abs(in_ms(*duration) - expected_ms) <= 0.501 + 1e-12 * expected_ms, "a duration is its parts");
  }
}

std::string checked_sacct_history(const std::string& bytes) {
  return result_or_refusal(sacct_file, [&] {
    Warnings warnings;
    History history{.source = sacct_file};
    read_sacct_attempts(history, without_byte_order_mark(bytes, sacct_file), {}, warnings);
    return checked_attempts(history);
  });
}

void check_sacct(std::string_view bytes) {
  const std::string text = unmarked(bytes);
  allow_refusal(sacct_file, [&] { check_durations(text); });
  if (text.contains("JobName")) {
    check_saved_forms(bytes, checked_sacct_history);
    return;
  }
  check_import(bytes, read_sacct_jobs,
               [&](const Task& task) { invariant(!task.name.contains('.'), "a step is no task"); });
}

}  // namespace

FuzzTarget sacct_target() {
  return {"sacct",
          check_sacct,
          400,
          {"JobID|Submit|Start|End|NNodes|NCPUS|ReqMem\n1|1700000000|1700000010|1700000100|2|7|4Gn\n1.0|None||||1K|\n",
           "JobID|Submit|Eligible|Start|End|Elapsed|NNodes|AllocCPUS|AllocTRES|Timelimit|TotalCPU|Partition|\n"
           "7_1|2025-03-12T17:35:17|Unknown|2025-03-12T18:00:00|2025-03-13T19:00:00|1-01:00:00|1|64|"
           "mem=62.50G,gres/gpu:a=2|12:00:00|30:00.250|big|\n",
           "JobID|JobName|State|Submit|Start|End|NCPUS|ConsumedEnergy\n5+0|a_1_SIM|COMPLETED|10|20|30|4|40.59K\n"
           "5+1|a_1_SIM|COMPLETED|10|20|30|2|1\n6|a_ASThread_1|CANCELLED by 0|2025-03-12T17:35:17|None|Unknown|1|\n"},
          {"|Elapsed",
           "|Eligible",
           "|Timelimit",
           "|TotalCPU",
           "|ReqMem",
           "|AllocTRES",
           "|Partition",
           "|Cluster",
           "|ElapsedRaw",
           "|TimelimitRaw",
           "4294967295",
           "+|",
           "JobIDRaw",
           "Unknown",
           "None",
           "UNLIMITED",
           "mem=",
           ",gres/gpu=",
           ",gres/gpu:b=",
           "Mc",
           "0?",
           "P",
           "2147483648",
           "18446744073709551614",
           "365250-",
           "00:00:00",
           "253402300799.9999",
           "9999-12-31T24:00:00",
           "0001-01-01T00:00:00+01:00",
           "b_2_SIM",
           ".batch",
           "\r\n"}};
}

}  // namespace rackcast::testing
