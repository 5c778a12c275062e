#include "python/messages.hpp"

#include <exception>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/option.hpp"

namespace rackcast::python {
namespace {

void set_error(nb::handle type, std::string_view message) {
  PyErr_SetObject(type.ptr(), to_python_text(message).ptr());
}

// An exception that is not caught here is left to nanobind.
void translate(const std::exception_ptr& failure, void* error_type) {
  auto* const refusal = static_cast<PyObject*>(error_type);
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    set_error(refusal, error.what());
  } catch (const UsageError& error) {
    set_error(refusal, error.what());
  } catch (const WriteError& error) {
    set_error(PyExc_OSError, error.what());
  } catch (const std::system_error& error) {
    set_error(PyExc_OSError, error.what());
  } catch (const Stopped&) {
    // A caller who stops a call has an exception already. Any other call is stopped because the interpreter ends.
    PyErr_SetNone(PyExc_SystemExit);
  } catch (const std::logic_error& error) {
    set_error(PyExc_RuntimeError, fmt("this is a fault in rackcast, please report it: {}", error.what()));
  }
}

}  // namespace

nb::str to_python_text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

void translate_exceptions() {
  nb::object error_type = nb::module_::import_("rackcast._errors").attr("Error");
  nb::register_exception_translator(translate, error_type.release().ptr());
}

}  // namespace rackcast::python
