#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/columns.hpp"
#include "base/thread_pool.hpp"

namespace rackcast {

// Snappy is as fast as LZ4, which Spark before 3.5 and some readers in R do not know. Zstd makes smaller files.
enum class Compression { zstd, snappy };

// Writes a Parquet file batch by batch. The file appears at `finish`; its bytes depend on the batches alone.
class ParquetWriter {
 public:
  ParquetWriter(const std::filesystem::path& path, std::vector<Field> fields,
                Compression compression = Compression::zstd);
  ~ParquetWriter();
  ParquetWriter(const ParquetWriter&) = delete;
  ParquetWriter& operator=(const ParquetWriter&) = delete;

  // One view for each field. With a pool, columns are encoded side by side.
  void append(std::span<const ColumnView> columns, std::size_t rows, ThreadPool* pool = nullptr);
  // Asks for a few rows of one column at a time, in order of rows, on the thread that then encodes them.
  using Slicer = std::function<ColumnView(std::size_t column, std::size_t first_row, std::size_t rows)>;
  void append(const Slicer& slice, std::size_t rows, ThreadPool* pool);
  // Puts a text in the footer, which readers of the columns pass over.
  void add_note(const std::string& text);
  // Writes all that is left, so that a `finish` after it only gives the file its name.
  void complete();
  void finish();

  // The file that one batch makes, in memory.
  [[nodiscard]] static std::string bytes_of(std::vector<Field> fields, std::span<const ColumnView> columns,
                                            std::size_t rows);

 private:
  ParquetWriter();

  class File;
  std::unique_ptr<File> file_;
};

}  // namespace rackcast
