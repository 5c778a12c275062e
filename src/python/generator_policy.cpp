#include "python/generator_policy.hpp"

#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "engine/engine.hpp"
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

}  // namespace

Schedule GeneratorPolicy::schedule(const Scenario& scenario, const ScheduleInput& input,
                                   const Reporter& reporter) const {
  Schedule made;
  std::exception_ptr refusal;
  // A traceback can keep the function object for longer than these references hold.
  const auto work = std::make_shared<std::function<void()>>([&] {
    try {
      made = schedule_here(scenario, input, reporter);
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

Schedule GeneratorPolicy::schedule_here(const Scenario& scenario, const ScheduleInput& input,
                                        const Reporter& reporter) const {
  const auto report = [&](double done) {
    reporter.progress(done);
    call_.attr("attend")();
  };
  nb::object generator;
  Schedule made = make_schedule(input, {reporter.warnings, report, reporter.stop}, [&](BatchState& state) {
    return std::make_unique<GeneratorQueue>(state, input, scenario, name_, function_, generator);
  });
  if (generator.is_valid()) generator.attr("close")();
  return made;
}

}  // namespace rackcast::python
