"""What earlier releases stored opens whole: see releases/README.md."""

import json
import re
import shutil
import unittest

from harness import ROOT, CommandTest

RELEASES = sorted(folder for folder in (ROOT / "tests/commands/releases").iterdir() if folder.is_dir())
OPTIONS = {"whole": [], "shards": ["--summary-only"]}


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

    def test_resume_repeats_no_run(self):
        for stored in self.each_release():
            for name, options in OPTIONS.items():
                done = self.rackcast("run", f"{name}.json", "--resume", *options)
                self.assertIn(f"0 runs simulated, {len(stored[name]['seed'])} finished earlier", done.stdout)
                self.assertEqual(self.summary(name), stored[name])
            self.assertEqual(list(self.page("whole")["digests"]), ["0"])

    def test_a_new_run_gives_what_resume_takes_over(self):
        """If a result was corrected, raise results_revision, so that the runs of this release are made again."""
        for stored in self.each_release():
            for name in OPTIONS:
                self.rackcast("run", f"{name}.json", "--summary-only")
                found = self.summary(name)
                self.assertEqual(list(found), list(stored[name]))
                for column in found:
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
                self.assertEqual(self.summary(name), stored[name])
                self.assertEqual(self.rackcast("report", f"output/{name}").stderr, "")
                self.assertEqual(self.page(name)["run_count"], len(stored[name]["seed"]))
            self.assertEqual(list(self.page("whole")["digests"]), ["0"])

    def test_figures_are_found_by_their_names(self):
        for stored in self.each_release():
            for journal in self.folder.glob("output/shards/journal/*.runs"):
                self.edit(journal, '"hosts","cores"', '"cores","hosts"')
            self.rackcast("gather", "output/shards")
            old = stored["shards"]
            self.assertEqual(self.summary("shards"), {**old, "hosts": old["cores"], "cores": old["hosts"]})


if __name__ == "__main__":
    unittest.main()
