#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/parquet/column_source.hpp"
#include "io/parquet/parquet_parts.hpp"

namespace rackcast {

// A Parquet file, or a folder of part files in its place. Its pieces are its row groups.
//
//     const ParquetReader table("job.parquet");
//     table.require("wait_ms");
//     const Column waits = table.read("wait_ms");
class ParquetReader : public ColumnSource {
 public:
  explicit ParquetReader(const std::filesystem::path& path);
  // From the bytes of a file, which it borrows. `name` is for messages.
  ParquetReader(const std::string& name, std::string_view bytes);
  ~ParquetReader() override;
  ParquetReader(const ParquetReader&) = delete;
  ParquetReader& operator=(const ParquetReader&) = delete;

  [[nodiscard]] std::unique_ptr<ColumnCursor> open(std::size_t piece, std::string_view name) const override;
  [[nodiscard]] Place place_of(std::size_t row) const override;
  // Whether a column stores timestamps in microseconds or nanoseconds, as pandas, polars and Spark do by default.
  [[nodiscard]] bool has_times_finer_than_ms() const;
  // What `ParquetWriter::add_note` has put in the footer, or nothing.
  [[nodiscard]] const std::string& note() const;

 private:
  struct Part;
  struct Piece {
    const Part* part;
    int row_group;
  };

  void name_columns();
  void refuse_long_lists(std::string_view name) const;
  [[nodiscard]] std::unique_ptr<ColumnCursor> open_unstored(std::size_t piece, std::string_view name) const;
  void add_part(const std::filesystem::path& path, std::optional<std::string_view> bytes = {});

  std::vector<std::unique_ptr<Part>> parts_;
  std::vector<Piece> pieces_;
  FolderColumns folder_columns_;  // With a row for each part.
};

}  // namespace rackcast
