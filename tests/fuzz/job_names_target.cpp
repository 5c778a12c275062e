#include <algorithm>
#include <array>

#include "climate/history/job_name.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

const Configuration& configuration_of_names() {
  static const Configuration configuration = stored_configuration(
      R"({"EXPERIMENT": {"MEMBERS": "fc0 fc0_b 7 CTL"},
          "JOBS": {"SIM": {"RUNNING": "chunk"}, "POST_2": {"RUNNING": "chunk"}, "INI": {"RUNNING": "member"}}})",
      "names.json");
  return configuration;
}

std::string joined_name(const JobName& parts, std::size_t date_digits) {
  std::string name = fmt("{}_", parts.expid);
  if (date_digits > 0) name += fmt("{:012}", parts.date).substr(0, date_digits) + "_";
  if (!parts.member.empty()) name += fmt("{}_", parts.member);
  for (const std::int64_t number : {parts.chunk, parts.split}) {
    if (number != 0) name += fmt("{}_", number);
  }
  return name.append(parts.section);
}

void check_parts(JobNameReader& reader, std::string_view name) {
  const JobName parts = reader.read(name);
  invariant(parts.chunk >= 0 && parts.split >= 0, "a chunk and a split are not negative");
  const auto is_name = [&](std::size_t date_digits) { return joined_name(parts, date_digits) == name; };
  invariant(name.contains('_') ? std::ranges::any_of(std::array<std::size_t, 4>{0, 8, 10, 12}, is_name)
                               : parts.section == name,
            "the parts of a name make up the name");
  const JobName again = reader.read(name);
  invariant(again.chunk == parts.chunk && again.split == parts.split, "a name is read the same way twice");
}

// The other way round: the name of a job that the input picks is taken apart rightly.
void check_made_name(JobNameReader& reader, SplitMix64 draw) {
  constexpr std::array<std::string_view, 4> members{"fc0", "fc0_b", "7", "CTL"};
  constexpr std::array<std::string_view, 3> sections{"SIM", "POST_2", "INI"};
  JobName made{"a000", 199'001'010'000, members[draw() % members.size()], 0, 0, sections[draw() % sections.size()]};
  if (made.section != "INI") made.chunk = static_cast<std::int64_t>(1 + draw() % 1000);
  made.split = static_cast<std::int64_t>(draw() % 3);
  const std::string name = joined_name(made, 8 + 2 * (draw() % 3));
  const JobName read = reader.read(name);
  invariant(read.date == made.date && read.member == made.member && read.chunk == made.chunk &&
                read.split == made.split && read.section == made.section,
            "a job is known by its name");
}

void check_job_names(std::string_view name) {
  JobNameReader plain(std::nullopt);
  check_parts(plain, name);
  JobNameReader informed(configuration_of_names());
  check_parts(informed, name);
  check_made_name(informed, draws_for(name));
}

}  // namespace

FuzzTarget job_names_target() {
  return {"job_names",
          check_job_names,
          100,
          {"a000_19900101_fc0_12_3_SIM", "a000_1990010112_fc0_b_2_INI", "a000_199001011230_7_1_POST_2", "a000_5_SIM",
           "a000_LOCAL_SETUP", "a000_19900101_M1_4_SIM", "job"},
          {"_19900101", "_00000000", "_fc0", "_fc0_b", "_CTL", "_SIM", "_INI", "_POST_2", "__", "_0", "_1",
           "999999999999999999"}};
}

}  // namespace rackcast::testing
