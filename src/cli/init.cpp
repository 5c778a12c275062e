#include "base/text.hpp"
#include "cli/command.hpp"
#include "commands/study_commands.hpp"
#include "study/example.hpp"

namespace rackcast::cli {
namespace {

int run_init(const InitCommand& command, Console& console) {
  const std::vector<std::filesystem::path> files = write_example(command.folder);
  for (const std::filesystem::path& file : files) console.print(fmt("Wrote {}\n", file.string()));
  console.print(fmt("Next: rackcast run {}\n", files.front().string()));
  return 0;
}

}  // namespace

Command init_command() { return command_of("init", "Write a small experiment to start from", run_init); }

}  // namespace rackcast::cli
