#include "io/text/text_file.hpp"

#include <arrow/util/utf8.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/files/file_blocks.hpp"
#include "io/text/csv_records.hpp"

namespace rackcast {

std::string read_bytes(const std::filesystem::path& path, std::size_t most_bytes) {
  return FileBlocks(path).rest(most_bytes);
}

bool is_utf8(std::string_view bytes) {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(bytes);
}

void require_utf8(std::string_view bytes, const std::string& file) {
  if (is_utf8(bytes)) return;
  Place place{file, 1};
  while (is_utf8(take_line(bytes))) ++place.line;
  throw InputError(place, fmt("the line is not UTF-8; {}", save_as_utf8));
}

std::string without_byte_order_mark(std::string bytes, const std::string& file) {
  // A zero byte is valid UTF-8, so a wider encoding would otherwise be refused for some puzzling fault of syntax.
  const std::string_view start = std::string_view(bytes).substr(0, 2);
  if (start == "\xFF\xFE" || start == "\xFE\xFF" || start.contains('\0')) {
    throw InputError(Place{file, 1}, fmt("is not text in UTF-8, but UTF-16 or binary data; {}", save_as_utf8));
  }
  constexpr std::string_view mark = "\uFEFF";
  if (bytes.starts_with(mark)) bytes.erase(0, mark.size());
  return bytes;
}

std::string utf8_text(std::string bytes, const std::string& file) {
  std::string text = without_byte_order_mark(std::move(bytes), file);
  require_utf8(text, file);
  return text;
}

}  // namespace rackcast
