#include "climate/history/formats.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

std::string checked_total_stats(const std::string& bytes) {
  const std::filesystem::path file = write_fuzz_input("a000/tmp/a000_20000101_fc0_1_SIM_TOTAL_STATS", bytes);
  return result_or_refusal(file.native(), [&] {
    Warnings warnings;
    History history;
    invariant(read_total_stats_attempts(history, file.parent_path().parent_path(), "a000", warnings), "it is found");
    const std::vector<std::string> lines = lines_with_text(bytes);
    invariant(history.attempts.size() == lines.size(), "each line is an attempt");
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const JobAttempt& attempt = history.attempts[index];
      std::size_t position = 0;
      for (const std::optional<double>& time_s : {attempt.submit_s, attempt.start_s, attempt.finish_s}) {
        if (!time_s) continue;
        position = lines[index].find(digits_by_libc(static_cast<std::int64_t>(*time_s)), position);
        invariant(position++ != std::string::npos, "the times are those of the line, in its order");
      }
      invariant(!attempt.is_completed || to_upper(lines[index]).ends_with("COMPLETED"),
                "the status is that of the line");
    }
    return checked_attempts(history);
  });
}

void check_total_stats(std::string_view bytes) { check_saved_forms(bytes, checked_total_stats); }

}  // namespace

FuzzTarget total_stats_target() {
  return {"total_stats",
          check_total_stats,
          600,  // Lines are searched in steps of 512 bytes.
          {"20250312173517 20250312180000 20250313010203 COMPLETED\n",
           "20240229000000 20240229000001 20240229000002 FAILED\r\n\r\n20240301000000\t19700101020000",
           "submit start end\n20250312173517 20250312180000 20250312180001 20250312190000 completed"},
          {"COMPLETED", "FAILED", "00000000000000", "00010101000000", "99991231235959", "0229", "235960", "\r\n",
           "\xEF\xBB\xBF", "\xFF\xFE", "\u00A0"}};
}

}  // namespace rackcast::testing
