#include "study/sbatch.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "io/child_process.hpp"

namespace rackcast {
namespace {

struct OwnSbatchOption {
  std::string_view name;
  std::string_view shortest;  // sbatch takes any start of a name that no other has.
  char letter;
  std::string_view reason;
};

constexpr std::array<OwnSbatchOption, 4> own_sbatch_options{{
    {"--array", "--ar", 'a', "use --shards and --throttle, before the --"},
    {"--wait", "--wait", 'W', "use the --wait of submit, before the --"},
    {"--wrap", "--wr", '\0', "submit has its own scripts"},
    {"--quiet", "--qu", 'Q', "submit needs the number of the job"},
}};

// The first two stand for two of those options. The others describe the job inside which `submit` is called, such as a
// notebook's. The new jobs would inherit them, and take them for their own allocation.
constexpr std::array<std::string_view, 4> own_sbatch_variables{"SBATCH_ARRAY_INX", "SBATCH_WAIT", "SLURM_CPUS_PER_TASK",
                                                               "SLURM_TRES_PER_TASK"};

bool is_sbatch_option(std::string_view word, const OwnSbatchOption& option) {
  if (word.starts_with("--")) {
    return word.starts_with(option.shortest) && option.name.starts_with(word.substr(0, word.find('=')));
  }
  // Letters that take no value may stand before it, as in -HW.
  const std::size_t letter = word.find_first_not_of("HOsv", 1);
  return word.starts_with('-') && letter != std::string_view::npos && word[letter] == option.letter;
}

// The last line is "ID" or "ID;CLUSTER". A site may print others before it. If the user's last option lacks its value,
// it takes --parsable for that, and the line is "Submitted batch job ID on cluster CLUSTER".
std::optional<AcceptedJob> job_named_in(std::string_view output) {
  constexpr std::string_view sentence = "Submitted batch job ";
  std::string_view line = trim(output).substr(trim(output).rfind('\n') + 1);
  const bool is_sentence = line.starts_with(sentence);
  if (is_sentence) line.remove_prefix(sentence.size());
  const std::vector<std::string_view> parts = split(line, is_sentence ? ' ' : ';');
  if (line.empty() || parts[0].empty() || parts[0].find_first_not_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  return AcceptedJob{std::string(parts[0]), std::string(parts.size() > 1 ? parts.back() : "")};
}

[[noreturn]] void refuse_sbatch_answer(const ChildOutcome& outcome, std::string_view job) {
  std::string answer(trim(outcome.errors + outcome.output));
  if (answer.empty()) answer = "sbatch gave no reason";
  if (answer.contains("Invalid job array specification")) {
    answer += "\n--shards may be at most Slurm's MaxArraySize, which scontrol show config prints";
  }
  throw InputError(
      fmt("{} {}\n{}", outcome.has_succeeded ? "sbatch gave no number for" : "Slurm did not accept", job, answer));
}

}  // namespace

std::optional<std::string> fault_of_sbatch_option(std::string_view word) {
  const auto own = std::ranges::find_if(own_sbatch_options, [&](auto& known) { return is_sbatch_option(word, known); });
  if (own == own_sbatch_options.end()) return std::nullopt;
  return fmt("{} cannot be passed on to sbatch: {}", word, own->reason);
}

AcceptedJob run_sbatch(std::vector<std::string> words, std::string_view job, const Reporter& reporter) {
  const ChildOutcome outcome = run_child(std::move(words), own_sbatch_variables, reporter.stop);
  std::optional<AcceptedJob> accepted = job_named_in(outcome.output);
  if (!accepted) refuse_sbatch_answer(outcome, job);
  if (!trim(outcome.errors).empty()) reporter.warnings.add(std::string(trim(outcome.errors)));
  accepted->has_succeeded = outcome.has_succeeded;
  return std::move(*accepted);
}

}  // namespace rackcast
