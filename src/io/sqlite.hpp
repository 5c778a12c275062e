#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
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

  // The text is empty for NULL, and is valid until the next row.
  [[nodiscard]] std::string_view text() const;
  // A finite number, even if it is stored as text. The result is empty for any other cell.
  [[nodiscard]] std::optional<double> number() const;

 private:
  sqlite3_value* value_;
};

class SqliteDatabase;

// The rows of a query. It borrows from its database.
class SqliteRows {
 public:
  // Moves to the next row, and returns false if there is none.
  bool next();
  [[nodiscard]] SqliteCell operator[](int column) const;

 private:
  friend class SqliteDatabase;
  struct Finalizer {
    void operator()(sqlite3_stmt* statement) const;
  };

  SqliteRows(sqlite3_stmt* statement, const SqliteDatabase& database, std::string table)
      : statement_(statement), database_(&database), table_(std::move(table)) {}

  std::unique_ptr<sqlite3_stmt, Finalizer> statement_;
  const SqliteDatabase* database_;
  std::string table_;
  std::size_t rows_read_ = 0;
};

// A database opened for reading, by one thread. All queries see one state of it, and nothing is ever written to it or
// beside it. Every failure is an InputError that names the file. Names of tables and columns are the program's own,
// never a user's.
class SqliteDatabase {
 public:
  // Refuses a database that could be read only by writing: one with a write-ahead log, or left in mid-change.
  explicit SqliteDatabase(const std::filesystem::path& path, std::stop_token stop = {});
  SqliteDatabase(const SqliteDatabase&) = delete;
  SqliteDatabase& operator=(const SqliteDatabase&) = delete;

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] bool has_view(std::string_view name) const;
  // The names of the table's columns, in lower case. There are none for a missing table or a view.
  [[nodiscard]] std::vector<std::string> columns_of(std::string_view table) const;
  // Runs the query SELECT `columns` FROM `table` `rest`.
  [[nodiscard]] SqliteRows select(std::string_view columns, std::string_view table, std::string_view rest = "") const;

 private:
  friend class SqliteRows;
  struct Closer {
    void operator()(sqlite3* connection) const;
  };

  void open(bool is_immutable);
  [[noreturn]] void refuse_last_error(std::string_view where) const;
  void refuse_if_changed() const;

  std::string file_;
  std::filesystem::path real_path_;
  std::filesystem::file_time_type written_at_;
  std::stop_token stop_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

}  // namespace rackcast
