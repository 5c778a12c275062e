#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace rackcast::cli {
namespace {

constexpr std::string_view bash_head = R"sh(# Completion of rackcast for bash, from `rackcast completion bash`.

# Sets `offer` for COMMAND/OPTION (its value), COMMAND/N (argument N) or COMMAND/- (the options). Fails for a flag.
_rackcast_offer() {
  case $1 in
)sh";

constexpr std::string_view bash_tail = R"sh(    *) offer=:text && return 1 ;;
  esac
}

_rackcast() {
  local line=$COMP_LINE words=() word index
  # bash cuts words at = and : too.
  for ((index = 0; index <= COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if ((index == 0)) || [[ $line == [[:blank:]]* ]]; then words+=("$word"); else words[-1]+=$word; fi
    line=${line#*"$word"}
  done

  local current=${words[-1]} command='' position=1 option='' has_options=true offer
  for word in "${words[@]:1:${#words[@]}-2}"; do
    if [[ $option ]]; then
      option=''
    elif [[ ! $command ]]; then
      [[ $word == -* ]] || command=$word
      [[ $word != --experiment-path* ]] || command=run
    elif $has_options && [[ $word == -- ]]; then
      has_options=false
    elif $has_options && [[ $word == -?* ]]; then
      if _rackcast_offer "$command/$word"; then option=$word; fi
    else
      position=$((position + 1))
    fi
  done

  if [[ $option ]]; then
    _rackcast_offer "$command/$option"
  elif $has_options && [[ $current == --*=* ]]; then
    _rackcast_offer "$command/${current%%=*}"
  elif $has_options && [[ $current == -* ]]; then
    _rackcast_offer "$command/-"
  else
    _rackcast_offer "$command/$position" || { $has_options && _rackcast_offer "$command/-"; }
  fi

  COMPREPLY=()
  case $offer in
    :file) compopt -o default ;;
    :folder) compopt -o dirnames ;;
    :text) ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$2") ;;
  esac
}

complete -F _rackcast rackcast
)sh";

std::string bash_case(std::string_view pattern, std::string_view offer) {
  return fmt("    {}) offer='{}' ;;\n", pattern, offer);
}

std::string bash_offer_for(const Option& option) {
  if (!option.reader.choices.empty()) return join(option.reader.choices, " ");
  if (option.reader.kind == OptionKind::file) return ":file";
  return option.reader.kind == OptionKind::folder ? ":folder" : ":text";
}

std::string bash_cases_of(const Command& command) {
  std::string cases;
  std::vector<std::string_view> option_names;
  std::size_t position = 0;
  for (const Option& option : command.options) {
    std::vector<std::string> patterns;
    if (option.is_by_position()) {
      // An argument that repeats comes last, so its pattern may match every position.
      patterns.push_back(option.repeats() ? fmt("{}/[0-9]*", command.name) : fmt("{}/{}", command.name, ++position));
    } else {
      option_names.push_back(option.name());
      for (const std::string_view name : split(option.names, ',')) patterns.push_back(fmt("{}/{}", command.name, name));
    }
    if (!option.is_flag()) cases += bash_case(join(patterns, " | "), bash_offer_for(option));
  }
  option_names.emplace_back("--help");
  return cases + bash_case(fmt("{}/-", command.name), join(option_names, " "));
}

}  // namespace

std::string bash_completion(std::span<const Command> commands) {
  std::vector<std::string_view> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  std::string script(bash_head);
  script += bash_case("/1 | help/1", join(names, " "));
  script += bash_case("/-", join(program_options, " "));
  script += bash_case(fmt("/{}", experiment_path_option), ":file");
  for (const Command& command : commands) script += bash_cases_of(command);
  return script.append(bash_tail);
}

}  // namespace rackcast::cli
