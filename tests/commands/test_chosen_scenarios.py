"""Which runs have tables and charts: `run --scenario`, and the runs that the report recommends."""

import json
import re
import unittest

from studies import CAPACITY, COUNT, RESULTS, StudyTest


class ChosenScenarios(StudyTest):
    def setUp(self):
        super().setUp()
        self.paths = {COUNT: [2, 3, 4, 5, 6], CAPACITY: {"from": 0, "to": 3.8, "step": 0.2}}
        self.sweep(self.paths)

    def page(self):
        text = (self.folder / RESULTS / "report.html").read_text(encoding="utf-8")
        return json.loads(re.search(r'id="data">([^<]*)</script>', text)[1])

    def charted(self):
        return {int(run) for run in self.page()["digests"]}

    def with_tables(self):
        return {int(name.split("/")[1]) for name in self.files() if name.startswith("raw-output")}

    def test_they_get_tables_and_charts_and_the_summary_stays(self):
        whole = self.reference()
        self.run_study("--summary-only")
        before = self.files()
        chosen = sorted(set(range(100)) - self.charted())[::40]
        done = self.run_study(*(word for scenario in chosen for word in ("--scenario", scenario)))
        self.assertIn("The tables of 2 runs are in output/study/raw-output", done.stdout)
        self.assertEqual(self.with_tables(), set(chosen))
        self.assertLessEqual(set(chosen), self.charted())
        for name, content in self.files().items():
            if name != "report.html":
                self.assertEqual(content, before.get(name, whole[name]), name)
        self.assertEqual(self.run_study("--summary-only", "--resume").stderr, "")
        self.assertLessEqual(set(chosen), self.charted())

    def test_the_runs_that_the_report_recommends_have_charts(self):
        self.run_study("--summary-only")
        summary = self.table(f"{RESULTS}/summary.parquet")
        points = sorted(zip(summary["wait_p95_s"], summary["carbon_net_kg"], summary["scenario"], strict=True))
        unbeaten = [run for at, (_, kg, run) in enumerate(points) if all(kg < other[1] for other in points[:at])]
        self.assertGreater(len(unbeaten), 2)
        self.assertLessEqual({*unbeaten[:10], *self.page()["headlines"].values()}, self.charted())
        expected = self.files()
        self.rackcast("report", RESULTS)
        self.assert_files(expected)
        self.run_study("--summary-only", "--resume")
        self.assert_files(expected)

    def test_a_study_in_shards_stays_one(self):
        for shard in range(2):
            self.run_study("--summary-only", "--shard", f"{shard}/2")
        self.rackcast("gather", RESULTS)
        summary = self.files()["summary.csv"]
        scenario = max(set(range(100)) - self.charted())
        self.run_study("--scenario", scenario)
        self.assertEqual(self.rackcast("gather", RESULTS).stderr, "")
        self.assertIn(scenario, self.charted())
        self.assertEqual((self.files()["summary.csv"], self.with_tables()), (summary, {scenario}))

    def test_results_of_other_inputs_make_way(self):
        self.run_study("--summary-only")
        summary = self.files()["summary.csv"]
        self.write_jobs(seed=2)
        self.assertIn("The earlier results are in", self.run_study("--scenario", 7).stdout)
        self.assert_no_summary()
        self.assertEqual((self.files(f"{RESULTS}/previous")["summary.csv"], self.with_tables()), (summary, {7}))
        self.assertIn("99 runs simulated, 1 finished earlier", self.run_study("--resume").stdout)

    def test_a_scenario_that_is_not_there_is_refused(self):
        self.assertIn("it must be from 0 to 99", self.refusal("run", "experiment.json", "--scenario", 100))
        self.assertFalse((self.folder / "output").exists())
        self.run_study("--scenario", 1, "--shard", "0/2", status=2)


if __name__ == "__main__":
    unittest.main()
