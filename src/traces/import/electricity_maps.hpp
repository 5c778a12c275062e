#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "traces/import/import_account.hpp"

namespace rackcast {

enum class Intensity { life_cycle, direct };

struct ImportedCarbon {
  std::vector<std::int64_t> times_ms;  // Strictly rising, at least one.
  std::vector<double> intensities;     // In g/kWh.
  ImportAccount account;

  void write(const std::filesystem::path& file) const;
};

// Makes one carbon trace of the files of one zone.
class ElectricityMapsReader {
 public:
  explicit ElectricityMapsReader(Intensity intensity) : intensity_(intensity) {}

  void add(std::string text, const std::string& file);
  [[nodiscard]] ImportedCarbon finish();

 private:
  struct Row {
    Millis time;
    double intensity;
    std::size_t file;
    std::size_t line;
  };

  Intensity intensity_;
  std::vector<std::string> files_;
  std::string zone_;
  std::vector<Row> rows_;
  ImportAccount account_;
};

}  // namespace rackcast
