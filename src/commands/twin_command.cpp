#include "commands/twin_command.hpp"

#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

OptionReader as_date(std::optional<Millis>& target) {
  return as_parsed(target, [](const GivenValue& given) {
    const std::optional<Millis> date = parse_unambiguous_time(given.text);
    if (!date) given.refuse("a date such as 2025-03-12 or 2025-03-12T17:35:17");
    return date;
  });
}

}  // namespace

OptionTable TwinCommand::options() {
  SiteFiles& files = request.files;
  return {
      {"LOG", "", "The output of sacct, which may be gzipped; without it, the site is only described",
       as_path(request.log)},
      {"--conf", "FILE", "The site's slurm.conf", as_path(files.conf), Occurs::once},
      {"--associations", "FILE", "The output of sacctmgr -P show associations", as_path(files.associations)},
      {"--qos", "FILE", "The output of sacctmgr -P show qos", as_path(files.qos)},
      {"--reservations", "FILE", "The output of sacctmgr -P show reservations", as_path(files.reservations)},
      {"--events", "FILE", "The output of sacctmgr -P show events", as_path(files.events)},
      {"--core-speed", "MHZ", "The speed of one core; required with a LOG", as_positive(request.import.core_speed_mhz)},
      {"--gpu-usage", "MHZ", "The demand on each GPU of a job", as_positive(request.import.gpu_usage_mhz)},
      {"-o,--output", "DIR", "The folder for the twin's files; required with a LOG", as_folder(request.output)},
      {"--fit-from", "DATE", "Fit on the jobs from then on; by default after 20% of them",
       as_date(request.dates.fit_from)},
      {"--test-from", "DATE", "Test on the jobs from then on; by default after 60%", as_date(request.dates.test_from)},
      {"--test-to", "DATE", "Test on the jobs before then; by default up to 95%", as_date(request.dates.test_to)},
      {"--no-test", "", "Only write the files, with no fit and no statement", as_flag(request.tests, false)},
      json_option(prints_json),
      {"--strict", "", "Refuse settings that are not modelled", as_flag(files.is_strict)},
      threads.option(),
      no_progress_option(shows_progress)};
}

Twin TwinCommand::execute(const Reporter& reporter) const {
  if (const auto fault = fault_of_twin_request(request)) throw UsageError(*fault);
  ThreadPool pool(threads.value());
  return make_twin(request, pool, reporter);
}

}  // namespace rackcast
