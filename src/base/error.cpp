#include "base/error.hpp"

#include <ranges>

#include "base/text.hpp"

namespace rackcast {
namespace {

std::vector<std::string> texts_of(const std::vector<Diagnostic>& diagnostics) {
  return diagnostics | std::views::transform(&Diagnostic::text) | std::ranges::to<std::vector>();
}

}  // namespace

std::string Place::describe(std::string_view message) const {
  std::string where = file;
  if (line > 0) where += fmt(":{}", line);
  if (line > 0 && column > 0) where += fmt(":{}", column);
  if (row > 0) where += fmt(": row {}", row);
  return where.empty() ? std::string(message) : fmt("{}: {}", where, message);
}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(join(texts_of(diagnostics), "\n")), diagnostics_(std::move(diagnostics)) {}

InputError::InputError(const Place& place, std::string_view message)
    : InputError(std::vector{Diagnostic{Severity::error, place, std::string(message)}}) {}

InputError InputError::followed_by(std::string_view ending) const {
  std::vector<Diagnostic> longer = diagnostics_;
  longer.back().message += ending;
  return InputError(std::move(longer));
}

InputError InputError::within(const Place& place, std::string_view introduction) const {
  std::vector<Diagnostic> outer = diagnostics_;
  for (Diagnostic& cause : outer) cause = {cause.severity, place, fmt("{}{}", introduction, cause.text())};
  return InputError(std::move(outer));
}

void Diagnostics::add(Diagnostic diagnostic) {
  constexpr std::size_t most_errors = 100;
  const std::scoped_lock lock(mutex_);
  const bool is_limited = severity_ == Severity::error;
  if ((is_limited && in_order_.size() > most_errors) || !seen_texts_.insert(diagnostic.text()).second) return;
  if (is_limited && in_order_.size() == most_errors) diagnostic = {.message = "There are more problems."};
  diagnostic.severity = severity_;
  if (listener_) listener_(diagnostic);
  in_order_.push_back(std::move(diagnostic));
}

bool Diagnostics::empty() const {
  const std::scoped_lock lock(mutex_);
  return in_order_.empty();
}

std::vector<std::string> Diagnostics::all() const {
  const std::scoped_lock lock(mutex_);
  return texts_of(in_order_);
}

void Diagnostics::throw_if_any() const {
  const std::scoped_lock lock(mutex_);
  if (!in_order_.empty()) throw InputError(in_order_);
}

void fail_invariant(std::string_view what, std::source_location location) {
  throw std::logic_error(fmt("{} ({}:{})", what, split(location.file_name(), '/').back(), location.line()));
}

}  // namespace rackcast
