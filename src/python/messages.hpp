#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace rackcast::python {

namespace nb = nanobind;

// A message may quote any bytes of a file, or of its name.
[[nodiscard]] nb::str to_python_text(std::string_view text);

// From here on, the library's exceptions reach Python as `Error` and `OSError`.
void translate_exceptions();

}  // namespace rackcast::python
