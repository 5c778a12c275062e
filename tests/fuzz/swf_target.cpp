#include <algorithm>
#include <cmath>

#include "climate/workflow/words.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

bool is_line_of_task(const std::string& line, const Task& task) {
  const std::vector<std::string_view> words = words_of(line);
  if (line.starts_with(';') || words.size() != 18) return false;
  const auto field = [&](std::size_t number) { return number_by_libc(words[number - 1]).value(); };
  // A job that is logged only in parts is the sum of several lines.
  if (field(1) == task.id && field(11) >= 2 && field(11) <= 4) return true;
  const double limit_ms = field(9) > 0 ? std::max(field(9) * 1000, 1.0) : HUGE_VAL;
  const double processors = field(5) > 0 ? field(5) : field(8);
  const double cores = static_cast<double>(task.node_count) * task.cpu_count;
  return field(1) == task.id && std::round(std::min(field(4) * 1000, limit_ms)) == in_ms(task.duration) &&
         cores >= processors && cores < processors + task.node_count;
}

void check_swf(std::string_view bytes) {
  check_import(bytes, read_swf, [&](const Task& task) {
    if (bytes.starts_with("\x1F\x8B")) return;
    invariant(std::ranges::any_of(lines_with_text(std::string(bytes)),
                                  [&](const std::string& line) { return is_line_of_task(line, task); }),
              "a task has the number, the run time and the processors of its line");
  });
}

}  // namespace

FuzzTarget swf_target() {
  return {"swf",
          check_swf,
          300,
          {"1 0 5 100 4 50 2048 4 200 -1 1 1 1 1 1 1 -1 -1\n",
           "; UnixStartTime: 843480031\n; MaxNodes: 2\n; MaxProcs: 16\n7 10 -1 0.5 20 -1 -1 -1 0.25 512 0 1 1 1 1 1 -1 "
           "-1\n",
           "2 9 0 60 1 99 1 1 -1 -1 5 1 1 1 1 1 1 1\r\n\r\n3\t8 0 60 1 0 1 1 1 1 2 1 1 1 1 1 1 1\r\n"},
          {"; UnixStartTime: ", "; MaxNodes: ", "; MaxProcs: ", " -1", "e308", "e-308", "e9", "2147483647",
           "2147483648", "0.0005", "253402300799", "nan", "inf", "\r\n", "\xEF\xBB\xBF"}};
}

}  // namespace rackcast::testing
