#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "study/example.hpp"

namespace rackcast::cli {
namespace {

int run_init(const Arguments& arguments, Console& console) {
  const std::vector<std::filesystem::path> files = write_example(*arguments.text("DIR"));
  for (const std::filesystem::path& file : files) console.print(fmt("Wrote {}\n", file.string()));
  console.print(fmt("Next: rackcast run {}\n", files.front().string()));
  return 0;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "Write a small experiment to start from",
          .options = {{"DIR", "", "The folder; nothing in it is overwritten", true}},
          .run = run_init};
}

}  // namespace rackcast::cli
