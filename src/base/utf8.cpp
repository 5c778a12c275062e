#include "base/utf8.hpp"

#include <boost/nowide/utf/utf.hpp>

#include "base/text.hpp"

namespace rackcast {

using Utf8Traits = boost::nowide::utf::utf_traits<char>;

bool starts_character(char byte) { return Utf8Traits::is_lead(byte); }

std::string as_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    std::string_view::iterator next = bytes.begin();
    if (boost::nowide::utf::is_valid_codepoint(Utf8Traits::decode(next, bytes.end()))) {
      text.append(bytes.begin(), next);
      bytes = {next, bytes.end()};
    } else {
      text += fmt("\\x{:02X}", static_cast<unsigned>(static_cast<unsigned char>(bytes.front())));
      bytes.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace rackcast
