// What libFuzzer calls. It passes over options that start with two dashes, so ours do:
//   --target=NAME     fuzzes that target
//   --export=FOLDER   writes NAME/seeds, NAME/words.dict and NAME/max_len for every target, and exits

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <string>

#include "base/text.hpp"
#include "fuzz/targets.hpp"
#include "io/files/safe_file.hpp"

namespace rackcast::testing {
namespace {

void (*chosen_check)(std::string_view) = nullptr;

void export_target(const FuzzTarget& target, const std::filesystem::path& folder) {
  make_folders(folder / "seeds");
  for (std::size_t index = 0; index < target.seeds.size(); ++index) {
    write_file(folder / "seeds" / std::to_string(index), target.seeds[index]);
  }
  std::string dictionary;
  for (const std::string_view word : target.words) {
    dictionary += '"';
    for (const char letter : word) dictionary += fmt("\\x{:02x}", static_cast<unsigned char>(letter));
    dictionary += "\"\n";
  }
  write_file(folder / "words.dict", dictionary);
  write_file(folder / "max_len", std::to_string(target.longest_input_bytes));
}

void choose_target(std::span<char*> arguments) {
  constexpr std::string_view export_option = "--export=";
  for (const std::string_view argument : arguments) {
    for (const FuzzTarget& target : fuzz_targets()) {
      if (argument == fmt("--target={}", target.name)) chosen_check = target.check;
      if (!argument.starts_with(export_option)) continue;
      export_target(target, std::filesystem::path(argument.substr(export_option.size())) / target.name);
    }
    if (argument.starts_with(export_option)) std::exit(EXIT_SUCCESS);
  }
  if (chosen_check != nullptr) return;
  static_cast<void>(std::fputs("give --target=NAME, with a name from tests/fuzz, or --export=FOLDER\n", stderr));
  std::exit(EXIT_FAILURE);
}

}  // namespace
}  // namespace rackcast::testing

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  rackcast::testing::choose_target({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  rackcast::testing::chosen_check({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
