#include "python/function_policy.hpp"

#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "python/json_values.hpp"
#include "python/messages.hpp"
#include "python/policy_objects.hpp"

namespace rackcast::python {
namespace {

std::optional<Millis> whole_millis_in(nb::handle value) {
  double ms = 0;
  if (nb::isinstance<nb::bool_>(value) || !nb::try_cast(value, ms)) return std::nullopt;
  return std::abs(ms) < 0x1p53 && ms == std::floor(ms) ? std::optional(millis_or_never(ms)) : std::nullopt;
}

class GeneratorQueue final : public OpenQueue {
 public:
  // The queue makes the generator at the first instant, and leaves it in `generator`.
  GeneratorQueue(BatchState& state, const ScheduleInput& input, const Scenario& scenario, const std::string& name,
                 nb::handle function, nb::object& generator)
      : OpenQueue(state, input, scenario.workload.time_zero, name),
        run_(std::make_shared<PolicyRun>(scenario, this)),
        function_(function),
        generator_(generator) {
    run_->tasks.resize(input.tasks->tasks.size());
  }
  ~GeneratorQueue() override { run_->end(); }
  GeneratorQueue(const GeneratorQueue&) = delete;
  GeneratorQueue& operator=(const GeneratorQueue&) = delete;

 private:
  Decision decide(Millis now) override {
    run_->now = now;
    run_->deciding_thread = std::this_thread::get_id();
    if (!generator_.is_valid()) generator_ = make_generator();
    const nb::object yielded = nb::steal(PyIter_Next(generator_.ptr()));
    run_->deciding_thread.reset();
    if (!yielded.is_valid() && PyErr_Occurred() != nullptr) throw nb::python_error();
    if (!yielded.is_valid() || yielded.is_none()) return {.is_last = !yielded.is_valid()};
    const std::optional<Millis> time = whole_millis_in(yielded);
    if (!time) {
      const bool is_plain = PyFloat_CheckExact(yielded.ptr()) || PyBool_Check(yielded.ptr());
      refuse(
          fmt("yielded {}; it must yield nothing, or a time in whole ms since 1970",
              is_plain ? nb::repr(yielded).c_str() : fmt("a value of the type {}", Py_TYPE(yielded.ptr())->tp_name)));
    }
    return {.wake = *time - run_->scenario.workload.time_zero};
  }

  [[nodiscard]] nb::object make_generator() const {
    nb::object made = function_(sim_of(run_));
    if (!PyGen_Check(made.ptr())) refuse("is no generator function; it must yield when it has done for the instant");
    return made;
  }

  std::shared_ptr<PolicyRun> run_;
  nb::handle function_;
  nb::object& generator_;
};

OwnOrder order_by_function(const Scenario& scenario, const std::string& name, nb::handle function) {
  const auto run = std::make_shared<PolicyRun>(scenario);
  return [run, &name, function](TaskId id, Millis ready, Millis estimate) {
    const nb::object given = function(task_of(run, id, ready, estimate));
    double number = 0;
    const bool is_number = nb::try_cast(given, number);
    if (is_number && !std::isnan(number)) return number;
    throw InputError(fmt("for task {}, the order {} returned {}; it must return a number",
                         run->scenario.workload.tasks->tasks[index_of(id)].id, name,
                         is_number ? "nan" : fmt("a value of the type {}", Py_TYPE(given.ptr())->tp_name)));
  };
}

nb::object with_keywords(nb::handle function, const Json& params) {
  if (params.members().empty()) return nb::borrow(function);
  return nb::module_::import_("functools").attr("partial")(function, **plain_of(params));
}

}  // namespace

Schedule FunctionPolicy::schedule(const Scenario& scenario, const ScheduleInput& input, const Json& params,
                                  const Reporter& reporter) const {
  Schedule made;
  std::exception_ptr refusal;
  // A traceback can keep the function object for longer than these references hold.
  const auto work = std::make_shared<std::function<void()>>([&] {
    try {
      made = schedule_here(scenario, input, params, reporter);
    } catch (const InputError&) {
      refusal = std::current_exception();
    }
  });
  const nb::gil_scoped_acquire gil;
  const nb::object is_done = call_.attr("on_calling_thread")(nb::cpp_function([work] { std::exchange(*work, {})(); }));
  *work = {};
  if (!nb::cast<bool>(is_done)) throw Stopped();
  if (refusal) std::rethrow_exception(refusal);
  return made;
}

Schedule FunctionPolicy::schedule_here(const Scenario& scenario, const ScheduleInput& input, const Json& params,
                                       const Reporter& reporter) const {
  const auto report = [&](double done) {
    reporter.progress(done);
    call_.attr("attend")();
  };
  nb::object generator;
  const nb::object function = with_keywords(function_, params);
  const auto make_discipline = [&](BatchState& state) -> std::unique_ptr<Discipline> {
    if (role_ == Role::policy)
      return std::make_unique<GeneratorQueue>(state, input, scenario, name_, function, generator);
    state.order_by(order_by_function(scenario, name_, function));
    return make_first_come(state, std::get<BatchPolicy>(input.policy).backfill);
  };
  Schedule made = make_schedule(input, {reporter.warnings, report, reporter.stop}, make_discipline);
  if (generator.is_valid()) generator.attr("close")();
  return made;
}

}  // namespace rackcast::python
