"""What earlier releases stored opens whole: see releases/README.md."""

import json
import re
import shutil
import unittest

from harness import ROOT, CommandTest

RELEASES = sorted(folder for folder in (ROOT / "tests/commands/releases").iterdir() if folder.is_dir())
OPTIONS = {"whole": [], "shards": ["--summary-only"]}
# The releases whose runs must be made again, each with the columns of its summaries that were corrected or added since.
OUTDATED = dict.fromkeys(
    ("0.1.0", "0.2.0"), frozenset({"work_lost_share", "peak_power_kw", "demand_cost", "total_cost"})
)


def without_unknown_later_figures(summary, stored):
    """Runs from before the net and the yearly figures have them as nulls."""
    later = ("accounted_s", "grid_energy_net_kwh", "carbon_net_kg", "energy_per_year_kwh", "backlog_core_hours")
    added = set(later) - set(stored)
    return {name: values for name, values in summary.items() if name not in added or set(values) != {None}}


class StoredResults(CommandTest):
    def each_release(self):
        self.assertTrue(RELEASES)
        scratch = self.folder
        for release in RELEASES:
            self.folder = shutil.copytree(release, scratch / release.name)
            yield {name: self.summary(name) for name in OPTIONS}

    def summary(self, name):
        return self.table(f"output/{name}/summary.parquet")

    def page(self, name):
        text = (self.folder / f"output/{name}/report.html").read_text(encoding="utf-8")
        return json.loads(re.search(r'id="data">([^<]*)</script>', text)[1])

    def edit(self, file, old, new):
        self.assertIn(old, file.read_text())
        file.write_text(file.read_text().replace(old, new, 1))

    def test_resume_makes_the_runs_of_an_earlier_revision_again_and_only_once(self):
        for stored in self.each_release():
            for name, options in OPTIONS.items():
                runs = len(stored[name]["seed"])
                is_outdated = self.folder.name in OUTDATED
                done = self.rackcast("run", f"{name}.json", "--resume", *options)
                self.assertEqual(f"0 runs simulated, {runs} finished earlier" not in done.stdout, is_outdated)
                resumed = self.summary(name)
                self.assertNotIn(None, resumed["work_lost_share"])
                done = self.rackcast("run", f"{name}.json", "--resume", *options)
                self.assertIn(f"0 runs simulated, {runs} finished earlier", done.stdout)
                self.assertEqual(self.summary(name), resumed)
                self.rackcast("run", f"{name}.json", "-o", "afresh", *options)
                self.assertEqual(self.table(f"afresh/{name}/summary.parquet"), resumed)
            self.assertEqual(list(self.page("whole")["digests"]), ["0"])

    def test_a_new_run_gives_the_stored_figures_but_for_those_that_were_corrected(self):
        """If a result was corrected, raise results_revision, so that the runs of this release are made again."""
        for stored in self.each_release():
            for name in OPTIONS:
                self.rackcast("run", f"{name}.json", "--summary-only")
                found = self.summary(name)
                changed = OUTDATED.get(self.folder.name, set())
                # A release may add figures, but keeps the stored ones in their order.
                kept = [column for column in found if column in stored[name] and column not in changed]
                self.assertEqual(kept, [column for column in stored[name] if column not in changed])
                for column in kept:
                    for new, old in zip(found[column], stored[name][column], strict=True):
                        # The last digits of a logarithm depend on the C library.
                        self.assertAlmostEqual(new, old, delta=isinstance(old, float) and abs(old) / 1e9, msg=column)

    def test_gather_and_report_whatever_the_version(self):
        for stored in self.each_release():
            for file in self.folder.glob("output/shards/summary.*"):
                file.unlink()
            for name in OPTIONS:
                self.edit(self.folder / f"output/{name}/journal/study.json", '"version": "', '"version": "0.')
                self.rackcast("gather", f"output/{name}", "--no-report")
                self.assertEqual(without_unknown_later_figures(self.summary(name), stored[name]), stored[name])
                self.assertEqual(self.rackcast("report", f"output/{name}").stderr, "")
                self.assertEqual(self.page(name)["run_count"], len(stored[name]["seed"]))
            self.assertEqual(list(self.page("whole")["digests"]), ["0"])

    def test_figures_are_found_by_their_names(self):
        for stored in self.each_release():
            for journal in self.folder.glob("output/shards/journal/*.runs"):
                self.edit(journal, '"hosts","cores"', '"cores","hosts"')
            self.rackcast("gather", "output/shards")
            old = stored["shards"]
            self.assertEqual(
                without_unknown_later_figures(self.summary("shards"), old),
                {**old, "hosts": old["cores"], "cores": old["hosts"]},
            )


if __name__ == "__main__":
    unittest.main()
