#include "io/sqlite.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <system_error>
#include <thread>

#include "base/error.hpp"
#include "base/number_text.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"
#include "io/files/file_blocks.hpp"

namespace rackcast {
namespace {

constexpr std::chrono::seconds longest_wait_for_writer{5};

// SQLite calls this function to ask whether to try a locked database again.
int pause_for_writer(void* stop, int pauses) {
  constexpr std::chrono::milliseconds pause{20};
  if (static_cast<const std::stop_token*>(stop)->stop_requested() || pauses * pause >= longest_wait_for_writer)
    return 0;
  std::this_thread::sleep_for(pause);
  return 1;
}

std::uintmax_t size_or_zero(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

std::filesystem::file_time_type time_of_writing(const std::filesystem::path& path) {
  std::error_code is_gone;
  return std::filesystem::last_write_time(path, is_gone);
}

void refuse_pending_changes(const std::filesystem::path& journal, const std::string& file) {
  if (size_or_zero(journal) == 0) return;
  throw InputError(Place{file}, fmt("has changes pending in {}; try again when nothing writes to it, or read a copy "
                                    "made with sqlite3's .backup command",
                                    journal.filename().string()));
}

// SQLite would read the missing end of a last page as zeros.
void refuse_partial_page(const std::filesystem::path& path, std::string_view header, const std::string& file) {
  constexpr std::uintmax_t smallest_page = 512;
  const auto byte_at = [&](std::size_t at) { return at < header.size() ? static_cast<unsigned char>(header[at]) : 0U; };
  // The page size is big-endian, and 1 stands for 65,536.
  const std::uintmax_t page_bytes = byte_at(16) << 8U | byte_at(17) << 16U;
  if (size_or_zero(path) % std::max(page_bytes, smallest_page) == 0) return;
  throw InputError(Place{file}, fmt("is damaged: it is cut short inside a page, at byte {}", size_or_zero(path)));
}

// Lustre mounted without `flock`, and NFS without its lock daemon, answer every question about a lock with an error.
bool has_file_locks(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct flock question{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const bool is_answered = descriptor < 0 || fcntl(descriptor, F_GETLK, &question) == 0;
  if (descriptor >= 0) close(descriptor);
  return is_answered;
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
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return whole_text_as_finite(trim(text()));
  const double found = sqlite3_value_double(value_);
  return std::isfinite(found) ? std::optional(found) : std::nullopt;
}

void SqliteRows::Finalizer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

bool SqliteRows::next() {
  throw_if_stopped(database_->stop_);
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW) {
    database_->refuse_if_changed();
    if (result == SQLITE_DONE) return false;
    database_->refuse_last_error(fmt(" in the table {}, after {}", table_, count_of(rows_read_, "row")));
  }
  ++rows_read_;
  return true;
}

// The connection has no mutex, so SQLite's "unprotected" values are as good as protected ones.
SqliteCell SqliteRows::operator[](int column) const {
  return SqliteCell(sqlite3_column_value(statement_.get(), column));
}

void SqliteDatabase::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

SqliteDatabase::SqliteDatabase(const std::filesystem::path& path, std::stop_token stop)
    : file_(path.string()), stop_(std::move(stop)) {
  constexpr std::size_t header_bytes = 100;
  const std::string header = read_first_bytes(path, header_bytes);
  if (!header.empty() && !starts_as_sqlite(header)) {
    throw InputError(Place{file_}, "is damaged, or is not an SQLite database");
  }
  real_path_ = std::filesystem::canonical(path);
  written_at_ = time_of_writing(real_path_);
  // In write-ahead mode even a reader creates two files, unless it takes the database to be immutable. It then takes
  // no lock and looks at no journal, which also serves on a file system without locks.
  const bool is_write_ahead = header.size() == header_bytes && (header[18] == 2 || header[19] == 2);
  const bool is_immutable = is_write_ahead || !has_file_locks(real_path_);
  refuse_pending_changes(real_path_.string() + "-wal", file_);
  if (is_immutable) refuse_pending_changes(real_path_.string() + "-journal", file_);
  open(is_immutable);
  if (!is_immutable) written_at_ = time_of_writing(real_path_);
  refuse_partial_page(real_path_, header, file_);
}

void SqliteDatabase::open(bool is_immutable) {
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(sqlite_uri(real_path_, is_immutable).c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (result != SQLITE_OK) refuse_last_error("");
  sqlite3_busy_handler(connection, pause_for_writer, &stop_);
  // Views are turned off, since a query of a view may never end.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  // The first read takes the lock, and the transaction keeps it.
  if (sqlite3_exec(connection, "BEGIN; PRAGMA schema_version", nullptr, nullptr, nullptr) != SQLITE_OK) {
    refuse_last_error("");
  }
}

void SqliteDatabase::refuse_last_error(std::string_view where) const {
  throw_if_stopped(stop_);
  const int code = sqlite3_errcode(connection_.get());
  if (code == SQLITE_NOMEM) throw std::bad_alloc();
  if (code == SQLITE_BUSY) {
    throw InputError(Place{file_}, fmt("has been locked for {} s by a program that writes to it; try again",
                                       longest_wait_for_writer.count()));
  }
  if (sqlite3_extended_errcode(connection_.get()) == SQLITE_READONLY_ROLLBACK) {
    throw InputError(Place{file_}, fmt("was left in the middle of a change; opening it with sqlite3 or Autosubmit "
                                       "undoes that from {}-journal, which must stay beside it until then",
                                       real_path_.filename().string()));
  }
  const bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  throw InputError(Place{file_}, fmt("{}{}: {}", is_damaged ? "is damaged" : "cannot be read", where,
                                     sqlite3_errmsg(connection_.get())));
}

// No lock keeps writers out in write-ahead mode, on some cluster file systems, or once another thread has closed the
// same file.
void SqliteDatabase::refuse_if_changed() const {
  if (time_of_writing(real_path_) == written_at_) return;
  throw InputError(Place{file_}, "was changed while it was read; try again");
}

bool SqliteDatabase::has_view(std::string_view name) const {
  return select("1", "sqlite_master", fmt("WHERE type = 'view' AND name = '{}' COLLATE NOCASE", name)).next();
}

std::vector<std::string> SqliteDatabase::columns_of(std::string_view table) const {
  if (has_view(table)) return {};
  std::vector<std::string> names;
  // Unlike table_info, this lists generated columns too.
  for (SqliteRows rows = select("name", fmt("pragma_table_xinfo('{}')", table)); rows.next();) {
    names.push_back(to_lower(rows[0].text()));
  }
  return names;
}

SqliteRows SqliteDatabase::select(std::string_view columns, std::string_view table, std::string_view rest) const {
  const std::string query = fmt("SELECT {} FROM {} {}", columns, table, rest);
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    refuse_last_error(fmt(" in the table {}", table));
  }
  return {statement, *this, std::string(table)};
}

}  // namespace rackcast
