#pragma once

#include <string>
#include <string_view>

namespace rackcast {

// False for the second and later bytes of a character. Text is cut, and its characters are counted, by this test.
[[nodiscard]] bool starts_character(char byte);

// The text with each byte that is not UTF-8 written as \xF1. This is for what cannot be refused but has to be shown,
// such as the name of a file.
[[nodiscard]] std::string as_utf8(std::string_view bytes);

}  // namespace rackcast
