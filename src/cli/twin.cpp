#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"
#include "twin/twin_json.hpp"
#include "twin/verdict_text.hpp"

namespace rackcast::cli {
namespace {

std::string slurm_site_text(const SlurmSite& site) {
  std::string text = fmt("The site has {} of {}, with {} and {}.\n", count_of(site.hosts(), "host"),
                         count_of(site.entries.size(), "kind"), count_of(site.total(&NodeKind::cores), "core"),
                         count_of(site.total(&NodeKind::gpus), "GPU"));
  if (site.partitions.empty()) return text;
  std::vector<TextRow> rows{{"Partition", "Hosts"}};
  for (const auto& [name, hosts] : site.partitions) rows.push_back({name, with_thousands(hosts)});
  return text + "\n" + text_table(rows, "lr");
}

std::string twin_statement_text(const Twin& twin, const TwinStatement& statement) {
  std::vector<TextRow> rows{
      {"", "Mean wait s", "Median s", "95% s", "Bias", "By job", "By class", "By user", "By period"}};
  for (const StatementRow& row : statement_rows) {
    const JudgedWaits& waits = statement.*row.waits;
    TextRow& cells = rows.emplace_back(TextRow{std::string(row.label), readable(waits.wait_mean_s),
                                               readable(waits.wait_p50_s), readable(waits.wait_p95_s)});
    if (row.waits == &TwinStatement::recorded) continue;
    cells.push_back(fmt("{:+.1f}%", waits.bias));
    for (const double error : {waits.error_job, waits.error_class, waits.error_user, waits.error_period}) {
      cells.push_back(fmt("{:.1f}%", error));
    }
  }
  const TaskSplit& split = statement.split;
  std::string text = fmt("{}\n\n{}\n", verdict_sentences(statement), text_table(rows, "lrrrrrrrr"));
  text += fmt("The fit had {} from {}. The test had those from {} to {}.\n", count_of(split.fit.size(), "job"),
              iso_instant(split.fit_from), iso_instant(split.test_from), iso_instant(split.test_to));
  for (const std::string& note : statement_notes(twin, statement)) text += note + "\n";
  return text + "\n";
}

}  // namespace

int run_twin(const TwinCommand& command, Console& console) {
  constexpr std::string_view power_note =
      "the power models are the defaults; put your hosts' own in topology.json before you ask about energy";
  const Twin twin = command.execute(console.reporter(command.shows_progress));
  if (command.prints_json) {
    console.print(twin_json(twin));
  } else {
    if (twin.statement) console.print(twin_statement_text(twin, *twin.statement));
    console.print(slurm_site_text(twin.site));
    if (!twin.statement && !twin.site.not_modelled.empty()) console.print("\n" + not_modelled_note(twin.site) + "\n");
    if (command.request.log) {
      console.print(fmt("\nThe log: {}\nWrote the twin of {} to {}{}\n", twin.log.in_brief(),
                        count_of(twin.log.made, "job"), command.request.output.string(),
                        twin.statement ? "; its page is report.html" : ""));
    }
  }
  if (command.request.log) console.tell("note", power_note);
  return 0;
}

}  // namespace rackcast::cli
