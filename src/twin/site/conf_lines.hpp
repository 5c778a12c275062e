#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "twin/site/values.hpp"

// The syntax of slurm.conf: comments, continued lines, `Include`, and settings of the form KEY=VALUE.
namespace rackcast {

// There is at least one setting. The first says what kind of line it is, as in `NodeName=n[1-4] CPUs=8`.
using ConfLine = std::vector<SlurmValue>;

// The lines that have settings, with those of each included file in its place.
[[nodiscard]] std::vector<ConfLine> read_conf_lines(const std::filesystem::path& file);

// The settings of some lines by their keys. A later line replaces the values of an earlier one. It borrows the lines.
class ConfKeys {
 public:
  // `defaults` answers for the keys that these lines lack.
  explicit ConfKeys(const ConfKeys* defaults = nullptr) : defaults_(defaults) {}

  void add(const ConfLine& line);
  // The latest setting under any of these spellings, in any letter case. Within one line, the first spelling wins.
  [[nodiscard]] const SlurmValue* find(std::initializer_list<std::string_view> spellings) const;

 private:
  struct Entry {
    const SlurmValue* value = nullptr;
    std::size_t line = 0;
  };

  const ConfKeys* defaults_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::size_t lines_ = 0;
};

// The lines of one kind, `NodeName` or `PartitionName`, each with the keys of the DEFAULT lines above it.
void for_each_line_of(std::string_view kind, const std::vector<ConfLine>& lines,
                      const std::function<void(const SlurmValue& name, const ConfKeys& keys)>& visit);

}  // namespace rackcast
