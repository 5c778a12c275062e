#include "io/json/json_layout.hpp"

#include <cstddef>
#include <vector>

#include "base/text.hpp"

namespace rackcast {
namespace {

// `lead` is what stands before the value on its line, after the indentation.
std::string laid_out_json(const Json& value, const std::string& lead, std::size_t indentation) {
  constexpr std::size_t widest_line = 116;
  if (!value.is_list() && !value.is_object()) return lead + value.dump();
  std::vector<std::string> parts;
  for (const Json& item : value.items()) parts.push_back(laid_out_json(item, "", indentation + 2));
  for (const JsonMember& member : value.members()) {
    parts.push_back(laid_out_json(member.value, Json::of_text(member.key).dump() + ": ", indentation + 2));
  }
  const char open = value.is_list() ? '[' : '{';
  const char close = value.is_list() ? ']' : '}';
  std::string line = lead + open + join(parts, ", ") + close;
  if (parts.empty() || (indentation + line.size() <= widest_line && !line.contains('\n'))) return line;
  const std::string line_start = "\n" + std::string(indentation, ' ');
  return lead + open + line_start + "  " + join(parts, "," + line_start + "  ") + line_start + close;
}

}  // namespace

std::string json_for_editing(const Json& value) { return laid_out_json(value, "", 0) + "\n"; }

}  // namespace rackcast
