#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/schema/findings.hpp"
#include "config/supplied.hpp"
#include "io/json/json.hpp"

namespace rackcast {

struct FoundPath {
  std::filesystem::path path;
  std::string complaint;  // Empty if the file is there: "is "x", which is not in ...".
};

struct MatchedPaths {
  std::vector<std::string> paths;  // In name order.
  std::string complaint;           // Empty if there are paths: "matches no file".
};

// The path as written if it exists under `folder`, and otherwise with each \ as a separator.
[[nodiscard]] std::filesystem::path path_under(const std::filesystem::path& folder, std::string_view written);

// Finds and reads the files that an experiment names.
class InputFiles {
 public:
  InputFiles(const std::filesystem::path& experiment, std::optional<std::filesystem::path> input_root,
             const SuppliedInputs& supplied, Findings& findings);

  [[nodiscard]] const SuppliedInputs& supplied() const { return supplied_; }

  // As OpenDC2 does, from the working directory; then from the experiment's folder and the input root. If two of these
  // hold different files of that name, either could be meant, and the result is a complaint.
  [[nodiscard]] FoundPath find_path(std::string_view written) const;
  // As OpenDC3 does, from the experiment's folder; then from the input root or the working directory.
  [[nodiscard]] FoundPath find_reference(const Json& where, std::string_view written) const;
  // The paths that a pattern matches in the folders of `find_path`. Those that have any must agree.
  [[nodiscard]] MatchedPaths matches(std::string_view pattern) const;

  // A file's object with its imports resolved, or `refused_value()`. Each file is read once.
  [[nodiscard]] Json read_object(const std::filesystem::path& file);
  // Each object with `importFrom` gets the keys of that file that it lacks.
  [[nodiscard]] Json with_imports(const Json& value);

 private:
  [[nodiscard]] bool is_supplied(std::string_view written) const;
  // The OpenDC3 form defines a path to start at `folder`, so a different file under the input root gets only a warning.
  [[nodiscard]] FoundPath find_beside(const std::filesystem::path& folder, const Json& where,
                                      std::string_view written) const;
  [[nodiscard]] Json imported_by(const Json& import);

  std::filesystem::path experiment_folder_;
  std::filesystem::path input_root_;  // Empty is the working directory.
  const SuppliedInputs& supplied_;
  Findings& findings_;
  struct ReadFile {
    Json object;
    std::size_t values = 0;  // The number of the file's values, with those of its imports.
  };

  std::map<std::filesystem::path, ReadFile> objects_;
  std::size_t values_read_ = 0;  // A file's values count each time that the file is named.
  std::vector<std::filesystem::path> being_read_;
};

}  // namespace rackcast
