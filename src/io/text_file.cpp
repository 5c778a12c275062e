#include "io/text_file.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "io/file_blocks.hpp"

namespace rackcast {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

unsigned byte_at(std::string_view bytes, std::size_t index) { return static_cast<unsigned char>(bytes[index]); }

bool starts_with_eight_ascii(std::string_view bytes) {
  std::uint64_t word = 0;
  if (bytes.size() < sizeof word) return false;
  std::memcpy(&word, bytes.data(), sizeof word);
  return (word & 0x8080'8080'8080'8080U) == 0;
}

bool is_utf8(std::string_view bytes) {
  for (std::size_t index = 0; index < bytes.size();) {
    if (starts_with_eight_ascii(bytes.substr(index))) {
      index += 8;
      continue;
    }
    const unsigned lead = byte_at(bytes, index++);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return false;
    const std::size_t following = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    if (index + following > bytes.size()) return false;
    // These bounds rule out overlong forms, surrogates and what lies beyond Unicode.
    const unsigned least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (byte_at(bytes, index) < least || byte_at(bytes, index) > most) return false;
    for (const std::size_t end = index + following; index < end; ++index) {
      if ((byte_at(bytes, index) & 0xC0U) != 0x80U) return false;
    }
  }
  return true;
}

std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  const auto unit_at = [&](std::size_t index) -> char32_t {
    const unsigned first = byte_at(bytes, index);
    const unsigned second = byte_at(bytes, index + 1);
    return is_big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t index = 0; index + 1 < bytes.size(); index += 2) {
    char32_t character = unit_at(index);
    if ((character & 0xFC00U) == 0xD800U && index + 3 < bytes.size() && (unit_at(index + 2) & 0xFC00U) == 0xDC00U) {
      index += 2;
      character = 0x10000 + ((character & 0x3FFU) << 10U) + (unit_at(index) & 0x3FFU);
    }
    append_utf8(text, character);
  }
  if (bytes.size() % 2 != 0) append_utf8(text, replacement_character);
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  // Only 0x80 to 0x9F differ from Latin-1.
  constexpr std::u32string_view differing = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  static_assert(differing.size() == 32);
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const unsigned code = byte_at(bytes, index);
    append_utf8(text, code >= 0x80 && code < 0xA0 ? differing[code - 0x80] : code);
  }
  return text;
}

}  // namespace

void append_utf8(std::string& text, char32_t character) {
  if ((character >= 0xD800 && character < 0xE000) || character > 0x10FFFF) character = replacement_character;
  const unsigned following = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  constexpr std::array<unsigned, 4> lead_bits{0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(lead_bits[following] | character >> (6 * following));
  for (unsigned left = following; left > 0; --left) {
    text += static_cast<char>(0x80U | (character >> (6 * (left - 1)) & 0x3FU));
  }
}

std::string read_bytes(const std::filesystem::path& path, std::size_t most_bytes) {
  return FileBlocks(path).rest(most_bytes);
}

std::string decode_text(std::string bytes) {
  const std::string_view view = bytes;
  if (view.starts_with("\xFF\xFE")) return from_utf16(view.substr(2), false);
  if (view.starts_with("\xFE\xFF")) return from_utf16(view.substr(2), true);
  // Without a mark, UTF-16 shows in the zero half of its first two characters.
  if (view.size() >= 4 && view.size() % 2 == 0) {
    if (view[0] != 0 && view[1] == 0 && view[2] != 0 && view[3] == 0) return from_utf16(view, false);
    if (view[0] == 0 && view[1] != 0 && view[2] == 0 && view[3] != 0) return from_utf16(view, true);
  }
  if (view.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (is_utf8(bytes)) return bytes;
  return from_windows_1252(bytes);
}

}  // namespace rackcast
