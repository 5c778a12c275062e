#include <algorithm>

#include "climate/workflow/configuration.hpp"
#include "climate/workflow/placeholders.hpp"
#include "climate/workflow/words.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

constexpr const char* placeholders_file = "expdef.yml";

// From lines such as `A.B=text`, which a mutation breaks less often than YAML.
YamlNode tree_of_lines(std::string_view text) {
  const YamlNode::Origin origin{std::make_shared<const std::string>(placeholders_file)};
  YamlNode root(YamlNode::Kind::map, origin);
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    YamlNode* node = &root;
    for (const std::string_view key : split(line.substr(0, equals), '.')) node = &node->entry(key);
    *node = YamlNode(std::string(line.substr(equals + 1)), origin);
  }
  return root;
}

// By plain recursion. Unset where there is more to it: a stray %, a path without a value, or a circle.
std::optional<std::string> plainly_expanded(std::string_view text, const YamlNode& root, int depth) {
  const std::vector<std::string_view> parts = split(text, '%');
  if (parts.size() % 2 == 0 || depth > 8) return std::nullopt;
  std::string result(parts.front());
  for (std::size_t index = 1; index < parts.size(); index += 2) {
    const std::string_view path = parts[index].substr(parts[index].starts_with('^') ? 1 : 0);
    const YamlNode* node = is_plain_word(path, "_.-") ? &root : nullptr;
    for (const std::string_view key : split(path, '.')) node = node != nullptr ? node->find(key) : nullptr;
    if (node == nullptr || !node->is(YamlNode::Kind::text)) return std::nullopt;
    const std::optional<std::string> value = plainly_expanded(node->text(), root, depth + 1);
    if (!value) return std::nullopt;
    result.append(*value).append(parts[index + 1]);
  }
  return result;
}

void check_replaced(const YamlNode& before, const YamlNode& after, const YamlNode& root) {
  invariant(std::ranges::equal(before.keys(), after.keys()), "placeholders change no key");
  if (!first_placeholder(before.text())) invariant(after.text() == before.text(), "other text stays as it is");
  if (const std::optional<std::string> expected = plainly_expanded(before.text(), root, 0)) {
    invariant(after.text() == *expected, "a placeholder becomes the value of its path");
  }
  for (std::size_t index = 0; index < before.items().size(); ++index) {
    check_replaced(before.items()[index], after.items()[index], root);
  }
}

void check_substitution(const YamlNode& before) {
  YamlNode after = before;
  Substitution substitution;
  substitution.apply(after, Substitution::Stage::after_a_merge);
  substitution.apply(after, Substitution::Stage::after_the_last_merge);
  check_replaced(before, after, before);
}

void check_placeholders(std::string_view text) {
  if (const std::optional<std::string_view> found = first_placeholder(text)) {
    invariant(found->size() >= 3 && found->front() == '%' && found->find('%', 1) == found->size() - 1,
              "a placeholder lies between two % signs");
  }
  allow_refusal(placeholders_file, [&] {
    if (text.starts_with('{')) {
      // A whole configuration also has lists, DEPENDENCIES and FOR.
      static_cast<void>(stored_configuration(std::string(text), placeholders_file));
    } else if (text.starts_with('[')) {
      Warnings warnings;
      check_substitution(parse_ini(std::string(text), placeholders_file, warnings));
    } else {
      check_substitution(tree_of_lines(text));
    }
  });
}

}  // namespace

FuzzTarget placeholders_target() {
  return {"placeholders",
          check_placeholders,
          160,
          {"A.B=1\nC=x%A.B%y%^a.b%\nD=%C%%C%", "A=%B%\nB=%C%-\nC=%A%", "A=%A%\nB=50% of %A% %C^^% %C,,%\nC=%D.%B%%",
           "[A]\nB = '1' # c\r\nC: %A.B%\n  more\n",
           "{N: [a, b], JOBS: {S: {FOR: {NAME: '%N%', P: [1, '%JOBS.S_A.P%']}, DEPENDENCIES: 'S-1 %N%'}}}"},
          {"%A%", "%B%", "%C%", "%^A%", "%A.B%", "\nA=", "\nB=", "\nC.D=", "^^", ",,", "%%",
           "FOR: ", "NAME: ", "DEPENDENCIES: ", "&a ", "*a", "<<: "}};
}

}  // namespace rackcast::testing
