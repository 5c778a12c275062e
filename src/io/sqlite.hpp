#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace rackcast {

// Whether a file's first bytes are those of an SQLite database.
[[nodiscard]] inline bool starts_as_sqlite(std::string_view bytes) {
  return bytes.starts_with(std::string_view("SQLite format 3\0", 16));
}

// One cell of the current row.
class SqliteCell {
 public:
  explicit SqliteCell(sqlite3_value* value) : value_(value) {}

  // Empty for NULL. Valid until the next row.
  [[nodiscard]] std::string_view text() const;
  // A finite number, also one stored as text. Empty for anything else.
  [[nodiscard]] std::optional<double> number() const;

 private:
  sqlite3_value* value_;
};

// The rows of a query. It borrows from its database.
class SqliteRows {
 public:
  // False at the end.
  bool next();
  [[nodiscard]] SqliteCell operator[](int column) const;

 private:
  friend class SqliteDatabase;
  struct Finalizer {
    void operator()(sqlite3_stmt* statement) const;
  };

  SqliteRows(sqlite3_stmt* statement, std::string file, std::string table)
      : statement_(statement), file_(std::move(file)), table_(std::move(table)) {}

  std::unique_ptr<sqlite3_stmt, Finalizer> statement_;
  std::string file_;
  std::string table_;
  std::size_t rows_read_ = 0;
};

// A database opened for reading, by one thread. Nothing is ever written to it or beside it. Every failure is an
// InputError that names the file. Names of tables and columns are the program's own, never a user's.
class SqliteDatabase {
 public:
  // Refuses a database with an unfinished change in a journal beside it.
  explicit SqliteDatabase(const std::filesystem::path& path);

  [[nodiscard]] const std::string& file() const { return file_; }
  // In lower case. Empty if there is no such table.
  [[nodiscard]] std::vector<std::string> columns_of(std::string_view table) const;
  // SELECT `columns` FROM `table` `rest`.
  [[nodiscard]] SqliteRows select(std::string_view columns, std::string_view table, std::string_view rest = "") const;

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };

  std::string file_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

}  // namespace rackcast
