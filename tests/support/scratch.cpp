#include "support/scratch.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "io/files/safe_file.hpp"

namespace rackcast::testing {

Scratch::Scratch() {
  std::string pattern = (std::filesystem::temp_directory_path() / "rackcast-XXXXXX").string();
  invariant(mkdtemp(pattern.data()) != nullptr, "a scratch folder can be made");
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& name, std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  make_folders(file.parent_path());
  write_file(file, bytes);
  return file;
}

std::string refusal_of(const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace rackcast::testing
