#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.hpp"
#include "config/experiment.hpp"
#include "support/scratch.hpp"

namespace rackcast::testing {

// Loads experiments that are put together from pieces of JSON, in which ' stands for ".
class ExperimentTest : public ::testing::Test {
 protected:
  static constexpr std::string_view hardware =
      "'cpu': {'coreCount': 4, 'coreSpeed': 2000}, 'memory': {'memorySize': 8192},"
      "'cpuPowerModel': {'modelType': 'linear', 'idlePower': 200, 'maxPower': 400}";
  static constexpr std::string_view task_keys =
      "'id': 1, 'submissionTime': 0, 'duration': '1h', 'cpuCoreCount': 1, 'cpuCapacity': 2000, 'memory': 1024, "
      "'fragments': [{'duration': '1h', 'cpuUsage': 1000}]";
  static constexpr std::string_view carbon_rows =
      "{'type': 'inline-trace', 'intensities': [{'timestamp': 0, 'carbonIntensity': 100}]}";

  ExperimentTest() { write_topology(""); }

  static std::string quoted_json(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return text;
  }

  // The keys of `more` replace those of `base`. Both are objects without their braces.
  static std::string merged(std::string_view base, std::string_view more) {
    Warnings warnings;
    Json object = parse_json(quoted_json(fmt("{{{}}}", base)), "base", warnings);
    const Json others = parse_json(quoted_json(fmt("{{{}}}", more)), "more", warnings);
    for (const JsonMember& member : others.members()) object = object.with(member.key, member.value);
    return object.dump(JsonWriter::Layout::indented);
  }

  static std::string host(std::string_view keys = "") { return merged(hardware, keys); }
  static std::string workload(std::string_view keys = "") {
    return merged(fmt("'type': 'inline', 'tasks': [{{{}}}]", task_keys), keys);
  }

  void write(const std::string& name, const std::string& text) const { scratch.write(name, quoted_json(text)); }
  void write_topology(std::string_view host_keys, std::string_view cluster_keys = "") const {
    write("t.json", fmt("{{'clusters': [{}]}}", merged(fmt("'hosts': [{}]", host(host_keys)), cluster_keys)));
  }

  // An experiment on t.json with one task, but for `keys`.
  const Experiment& load(std::string_view keys = "") {
    write("e.json", merged(fmt("'topologies': [{{'pathToFile': 't.json'}}], 'workloads': [{}]", workload()), keys));
    return load_file("e.json");
  }

  const Experiment& load_file(const std::string& name) {
    source.file = scratch.path() / name;
    experiment.reset();
    return experiment.emplace(source, pool, Reporter{heard.emplace()});
  }

  Scenario first(std::string_view keys = "") { return load(keys).scenario(0, 0); }
  std::string refusal(std::string_view keys = "") {
    return refusal_of([&] { load(keys); });
  }
  [[nodiscard]] std::vector<std::string> warnings() const { return heard->all(); }

  Scratch scratch;
  ThreadPool pool{1};
  ExperimentSource source;
  std::optional<Warnings> heard;
  std::optional<Experiment> experiment;
};

}  // namespace rackcast::testing
