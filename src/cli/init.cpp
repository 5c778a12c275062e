#include "base/text.hpp"
#include "cli/commands.hpp"
#include "study/example.hpp"

namespace rackcast::cli {

int run_init(const InitCommand& command, Console& console) {
  const std::vector<std::filesystem::path> files = write_example(command.folder);
  for (const std::filesystem::path& file : files) console.print(fmt("Wrote {}\n", file.string()));
  console.print(fmt("Next: rackcast run {}\n", files.front().string()));
  return 0;
}

}  // namespace rackcast::cli
