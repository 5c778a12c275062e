#include "io/sqlite.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/first_bytes.hpp"

namespace rackcast {
namespace {

[[noreturn]] void refuse_database(sqlite3* connection, const std::string& file, std::string_view where) {
  const int code = sqlite3_errcode(connection);
  if (code == SQLITE_NOMEM) throw std::bad_alloc();
  const bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  throw InputError(Place{file},
                   fmt("{}{}: {}", is_damaged ? "is damaged" : "cannot be read", where, sqlite3_errmsg(connection)));
}

std::uintmax_t size_or_zero(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

// Honouring a journal would mean writing beside the database, and reading past one gives stale or torn rows.
void refuse_journals(const std::filesystem::path& path, const std::string& file) {
  for (const char* suffix : {"-wal", "-journal"}) {
    const std::filesystem::path journal = path.string() + suffix;
    if (size_or_zero(journal) == 0) continue;
    throw InputError(Place{file}, fmt("has changes pending in {}; try again when nothing writes to it, or read a "
                                      "copy made with sqlite3's .backup command",
                                      journal.filename().string()));
  }
}

std::string sqlite_uri(const std::filesystem::path& path, bool is_immutable) {
  std::string uri = "file://";
  for (const char letter : path.string()) {
    uri += std::string_view("%?#").contains(letter) ? fmt("%{:02X}", int{letter}) : std::string(1, letter);
  }
  return uri + (is_immutable ? "?immutable=1" : "");
}

}  // namespace

std::string_view SqliteCell::text() const {
  const auto* letters = reinterpret_cast<const char*>(sqlite3_value_text(value_));
  if (letters == nullptr) return {};
  return {letters, static_cast<std::size_t>(sqlite3_value_bytes(value_))};
}

std::optional<double> SqliteCell::number() const {
  const int type = sqlite3_value_type(value_);
  if (type == SQLITE_NULL) return std::nullopt;
  double found = 0;
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
    found = sqlite3_value_double(value_);
  } else {
    const std::string_view digits = trim(text());
    const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), found);
    if (error != std::errc{} || stop != std::to_address(digits.end())) return std::nullopt;
  }
  return std::isfinite(found) ? std::optional(found) : std::nullopt;
}

void SqliteRows::Finalizer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

bool SqliteRows::next() {
  const int result = sqlite3_step(statement_.get());
  if (result == SQLITE_DONE) return false;
  if (result != SQLITE_ROW) {
    refuse_database(sqlite3_db_handle(statement_.get()), file_,
                    fmt(" in the table {}, after {}", table_, count_of(rows_read_, "row")));
  }
  ++rows_read_;
  return true;
}

// The connection has no mutex, so SQLite's "unprotected" values are as good as protected ones.
SqliteCell SqliteRows::operator[](int column) const {
  return SqliteCell(sqlite3_column_value(statement_.get(), column));
}

void SqliteDatabase::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

SqliteDatabase::SqliteDatabase(const std::filesystem::path& path) : file_(path.string()) {
  constexpr std::size_t header_bytes = 100;
  const std::string header = read_first_bytes(path, header_bytes);
  if (!header.empty() && !starts_as_sqlite(header))
    throw InputError(Place{file_}, "is damaged, or is not an SQLite database");
  const std::filesystem::path real_path = std::filesystem::canonical(path);
  refuse_journals(real_path, file_);
  // SQLite would read the missing end of a last page as zeros. No page is smaller than this.
  constexpr std::uintmax_t smallest_page = 512;
  const bool has_header = header.size() == header_bytes;
  const unsigned stated_page = has_header ? static_cast<unsigned char>(header[16]) * 256U : 0;
  if (size_or_zero(real_path) % std::max<std::uintmax_t>(stated_page, smallest_page) != 0) {
    throw InputError(Place{file_}, fmt("is damaged: it is cut short inside a page, at byte {}", size_or_zero(path)));
  }
  // In write-ahead mode even a reader creates two files, unless it takes the database to be immutable.
  const bool uses_write_ahead_log = has_header && (header[18] == 2 || header[19] == 2);
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(sqlite_uri(real_path, uses_write_ahead_log).c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (result != SQLITE_OK) refuse_database(connection, file_, "");
  constexpr int longest_wait_for_writer_ms = 10'000;
  sqlite3_busy_timeout(connection, longest_wait_for_writer_ms);
  // A view may never end.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

std::vector<std::string> SqliteDatabase::columns_of(std::string_view table) const {
  if (!select("1", "sqlite_master", fmt("WHERE type = 'table' AND name = '{}' COLLATE NOCASE", table)).next())
    return {};
  std::vector<std::string> names;
  for (SqliteRows rows = select("name", fmt("pragma_table_info('{}')", table)); rows.next();) {
    names.push_back(to_lower(rows[0].text()));
  }
  return names;
}

SqliteRows SqliteDatabase::select(std::string_view columns, std::string_view table, std::string_view rest) const {
  const std::string query = fmt("SELECT {} FROM {} {}", columns, table, rest);
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    refuse_database(connection_.get(), file_, fmt(" in the table {}", table));
  }
  return {statement, file_, std::string(table)};
}

}  // namespace rackcast
