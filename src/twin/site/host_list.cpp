#include "twin/site/host_list.hpp"

#include <algorithm>

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {

HostList::HostList(std::string_view text, const Place& place) {
  if (text.contains('=')) {
    throw InputError(place, fmt("the host list {} has taken in a setting; check its quotes", in_quotes(text)));
  }
  while (!text.empty()) {
    const std::string_view start = text;
    Item item = take_item(text, place);
    double names = 1;
    std::size_t longest = 0;
    for (const Piece& piece : item) {
      double numbers = 0;
      std::size_t digits = 0;
      for (const Range& range : piece.ranges) {
        numbers += static_cast<double>(range.last - range.first + 1);
        digits = std::max({digits, range.width, std::to_string(range.last).size()});
      }
      names *= std::max(numbers, 1.0);
      longest += piece.text.size() + digits;
    }
    if (longest > longest_node_name) {
      throw InputError(place, fmt("the node's name {} is longer than {} characters",
                                  in_quotes(start.substr(0, start.size() - text.size())), longest_node_name));
    }
    if (longest == 0) continue;
    size_ += names;
    items_.push_back(std::move(item));
  }
}

HostList::Range HostList::range_of(std::string_view text, const Place& place) {
  constexpr std::uint64_t largest = 999'999'999'999'999'999;
  const std::size_t dash = text.find('-');
  const std::string_view start = text.substr(0, dash);
  const auto first = whole_text_as<std::uint64_t>(start);
  const auto last = dash == std::string_view::npos ? first : whole_text_as<std::uint64_t>(text.substr(dash + 1));
  if (!first || !last || *last > largest) {
    throw InputError(place, fmt("a host list has {} in a bracket; it must be a number or a range, such as 7 or 01-16",
                                in_quotes(text)));
  }
  if (*first > *last) throw InputError(place, fmt("the range {} of a host list runs backwards", in_quotes(text)));
  return {*first, *last, start.size()};
}

HostList::Item HostList::take_item(std::string_view& rest, const Place& place) {
  const std::string_view start = rest;
  Item item;
  while (true) {
    const std::size_t stop = std::min(rest.find_first_of("[], \t"), rest.size());
    Piece& piece = item.emplace_back(Piece{.text = rest.substr(0, stop)});
    const char mark = stop < rest.size() ? rest[stop] : ',';
    rest.remove_prefix(std::min(stop + 1, rest.size()));
    if (mark != '[' && mark != ']') return item;
    const std::size_t close = rest.find_first_of("[]");
    if (mark == ']' || close == std::string_view::npos || rest[close] == '[') {
      throw InputError(place, fmt("the host list {} has a bracket that is not {}", in_quotes(start),
                                  mark == ']' ? "opened" : "closed"));
    }
    for (const std::string_view range : split(rest.substr(0, close), ',')) {
      piece.ranges.push_back(range_of(trim(range), place));
    }
    rest.remove_prefix(close + 1);
  }
}

void HostList::append_padded(std::string& name, std::uint64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  name.append(width - std::min(width, digits.size()), '0').append(digits);
}

void NameBudget::spend(double names, const Place& place) {
  constexpr long long most_names = 20'000'000;
  spent_ += names;
  if (spent_ <= most_names) return;
  throw InputError(place, fmt("the lists up to here stand for more than {} names", with_thousands(most_names)));
}

}  // namespace rackcast
