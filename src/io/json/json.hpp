#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/reporter.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {

struct JsonMember;

// A JSON value that knows where it was written. It never changes, and copies share their lists and objects.
class Json {
 public:
  enum class Kind { null, boolean, integer, real, text, list, object };

  struct Origin {
    std::shared_ptr<const std::string> file;
    std::uint32_t line;
    std::uint32_t column;

    [[nodiscard]] Place place() const { return {file ? *file : "", line, column}; }
  };

  Json() = default;
  [[nodiscard]] static Json of_boolean(bool value) { return Json(value); }
  [[nodiscard]] static Json of_integer(std::int64_t value) { return Json(value); }
  [[nodiscard]] static Json of_real(double value) { return Json(value); }
  [[nodiscard]] static Json of_text(std::string value) { return Json(std::move(value)); }
  [[nodiscard]] static Json of_list(std::vector<Json> items);
  // No key may repeat.
  [[nodiscard]] static Json of_object(std::vector<JsonMember> members);

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(value_.index()); }
  [[nodiscard]] bool is_null() const { return kind() == Kind::null; }
  [[nodiscard]] bool is_text() const { return kind() == Kind::text; }
  [[nodiscard]] bool is_list() const { return kind() == Kind::list; }
  [[nodiscard]] bool is_object() const { return kind() == Kind::object; }

  // Each of these gives an empty result for a value of another kind. A number or a boolean may be in quotes, and a
  // whole number may be written as 12.0 or 1.8e3.
  [[nodiscard]] std::optional<bool> boolean() const;
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  [[nodiscard]] std::optional<double> number() const;  // The number is finite.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::span<const Json> items() const;
  [[nodiscard]] std::span<const JsonMember> members() const;  // In the order written.
  [[nodiscard]] const Json* find(std::string_view key) const;
  // The value of the key, or a JSON null if there is none.
  [[nodiscard]] const Json& operator[](std::string_view key) const;

  // These give changed copies of an object. A value of another kind counts as an empty object.
  [[nodiscard]] Json with(std::string_view key, Json value) const;
  [[nodiscard]] Json without(std::string_view key) const;

  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] Json at(Origin origin) &&;
  [[nodiscard]] Place place() const { return origin_.place(); }

  // An address that is the same for all copies of one list or object, and null for other kinds.
  [[nodiscard]] const void* identity() const;
  // The same for a list, in a form that tells when its last copy is gone, and that no later list can have.
  [[nodiscard]] std::weak_ptr<const void> weak_identity() const;

  void write_to(JsonWriter& writer) const;
  [[nodiscard]] std::string dump(JsonWriter::Layout layout = JsonWriter::Layout::compact) const;
  // The value as a message shows it: -4, "fast", null, a list, an object.
  [[nodiscard]] std::string describe() const;

 private:
  using List = std::shared_ptr<const std::vector<Json>>;
  using Object = std::shared_ptr<const std::vector<JsonMember>>;
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Object>;

  explicit Json(Value value) : value_(std::move(value)) {}

  Value value_;
  Origin origin_{};
};

struct JsonMember {
  std::string key;
  Json value;
};

inline constexpr std::size_t deepest_json_nesting = 100;

// Accepts comments, and a comma before a closing bracket. A repeated key gets a warning, and its last value counts.
[[nodiscard]] Json parse_json(std::string text, const std::string& file, Warnings& warnings);
[[nodiscard]] Json read_json(const std::filesystem::path& file, Warnings& warnings);

}  // namespace rackcast
