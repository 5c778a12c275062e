"""The data in report.html, and the commands that write it. tests/browser has what the page does with it."""

import csv
import json
import re
import unittest

from studies import CAPACITY, CARBON, COUNT, RESULTS, START_MS, StudyTest

SPEED = "topology.clusters[0].battery.chargingSpeed"
HEAT_LETTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmno"


def unrolled(cycle, count):
    return [cycle["values"][row // cycle["stride"] % len(cycle["values"])] for row in range(count)]


class ReportTest(StudyTest):
    def page(self, name=f"{RESULTS}/report.html"):
        text = (self.folder / name).read_text(encoding="utf-8")
        return json.loads(re.search(r'id="data">([^<]*)</script>', text)[1])

    def summary(self):
        return self.table(f"{RESULTS}/summary.parquet")

    def baselines(self, *options):
        """The scenario that each scenario is compared with."""
        self.rackcast("report", RESULTS, *options)
        page = self.page()
        count, baseline = page["run_count"] // page["seed_count"], page["runs"]["baseline"]
        if isinstance(baseline, int):
            return [baseline] * count
        return [scenario + offset for scenario, offset in enumerate(unrolled(baseline, count))]


class DigestTest(ReportTest):
    def test_series_add_up_to_the_summary_and_keep_its_peak(self):
        self.write_jobs(seed=2, count=400)
        self.sweep({COUNT: [2, 30, 60], "topology.clusters[0].powerSource.pue": [1.3]})
        self.run_study("--summary-only")
        summary, digests = self.summary(), self.page()["digests"]
        self.assertEqual(list(digests), ["0", "1", "2"])
        for run, digest in enumerate(digests.values()):
            end, width = digest["end_ms"], digest["bin_ms"]
            hours = [min(width, end - start) / 3.6e6 for start in range(0, end, width)]
            self.assertGreater(width, 900_000)
            self.assertLessEqual(len(hours), 384)

            def integral(values, hours=hours):
                return sum(value * length for value, length in zip(values, hours, strict=True))

            used = 100 * summary["cpu_utilization_mean"][run]
            self.assertAlmostEqual(integral(digest["power_kw"]["means"]) / summary["grid_energy_kwh"][run], 1, 6)
            self.assertAlmostEqual(max(digest["power_kw"]["peaks"]) / summary["peak_power_kw"][run], 1, 6)
            self.assertAlmostEqual(integral(digest["utilization_percent"]["means"]) / sum(hours), used, 4)
            waited_h = 400 * summary["wait_mean_s"][run] / 3600
            self.assertAlmostEqual(integral(digest["waiting"]["means"]), waited_h, delta=waited_h / 1e6)
            self.assertEqual(sum(digest["waits"]["tasks"]), 400)
            self.assertLessEqual(max(digest["battery_kwh"]["peaks"]), 1)
            heat = sum(
                band["hosts"] * integral([2 * HEAT_LETTERS.index(letter) for letter in row])
                for band, row in zip(digest["bands"], digest["heat"], strict=True)
            )
            self.assertAlmostEqual(heat / sum(hours) / summary["hosts"][run], used, delta=1)

    def test_a_burst_of_one_second_keeps_its_height_in_a_run_of_weeks(self):
        starts = [0, *[86_400_000] * 20, 30 * 86_400_000]
        tasks = [f"{task},{START_MS + start},1,2000,1" for task, start in enumerate(starts)]
        self.write("jobs/tasks.csv", "\n".join(["id,submission_time,cpu_count,cpu_capacity,mem_capacity", *tasks]))
        self.write("jobs/fragments.csv", "\n".join(["id,duration,cpu_usage", *(f"{t},1000,1" for t in range(22))]))
        self.sweep({COUNT: [2]})
        self.run_study("--summary-only")
        digest = self.page()["digests"]["0"]
        self.assertEqual((max(digest["running"]["peaks"]), max(digest["waiting"]["peaks"])), (16, 4))
        self.assertEqual(digest["waits"]["tasks"][:3], [18, 4, 0])
        self.assertEqual(digest["carbon_g_per_kwh"]["means"][0], (360 + 382) / 2)
        self.assertEqual(digest["carbon_g_per_kwh"]["peaks"][0], 382)

    def test_the_page_depends_on_no_export_setting_and_changes_no_result(self):
        self.run_study()
        files, digests = self.files(), self.page()["digests"]
        del files["report.html"]
        self.assertEqual(self.reference("--no-report"), files)
        self.sweep({COUNT: [2, 3, 4], CARBON: ["carbon/a.csv", "carbon/b.csv"]}, exportModels=[{"exportInterval": 777}])
        self.run_study("--summary-only", "-p", "1")
        self.assertEqual(self.page()["digests"], digests)

    def test_a_large_study_keeps_the_course_of_32_runs(self):
        self.sweep({CAPACITY: {"from": 1, "to": 40, "step": 1}}, runs=2)
        self.run_study("--summary-only")
        rows = list(map(int, self.page()["digests"]))
        self.assertEqual((len(rows), rows[0], {row % 2 for row in rows}), (32, 0, {0}))
        self.assertGreater(rows[-1], 74)


class ReportCommandTest(ReportTest):
    def test_report_writes_the_same_page_again_without_the_inputs(self):
        self.run_study()
        expected = self.files()
        for name in (f"{RESULTS}/report.html", "experiment.json", "topology.json"):
            (self.folder / name).unlink()
        self.rackcast("report", f"{RESULTS}/")
        self.assert_files(expected)

    def test_a_study_without_a_report_can_get_one_without_series(self):
        self.run_study("--shard", "0/1", "--no-report")
        self.rackcast("gather", RESULTS, "--no-report")
        self.assertNotIn("report.html", self.files())
        self.rackcast("report", RESULTS)
        self.assertEqual((self.page()["run_count"], self.page()["digests"]), (6, {}))

    def test_a_baseline_differs_only_in_its_value_and_in_what_follows_that(self):
        paths = {CAPACITY: [1, 2.5], SPEED: {"of": CAPACITY, "times": 500}, CARBON: ["carbon/a.csv", "carbon/b.csv"]}
        self.sweep(paths, runs=2)
        self.run_study("--summary-only")
        self.assertEqual(self.baselines(), [0] * 4)
        self.assertEqual(self.baselines("--baseline=3"), [3] * 4)
        self.assertEqual(self.baselines(f"--baseline={CAPACITY}=2.50"), [2, 3, 2, 3])
        self.assertEqual(self.baselines("--baseline=carbonTracePath=carbon/b.csv"), [1, 1, 3, 3])
        lists = {setting["name"]: setting["list"] for setting in self.page()["runs"]["settings"] if "list" in setting}
        self.assertEqual(lists, {CAPACITY: {"stride": 2, "size": 2}, CARBON: {"stride": 1, "size": 2}})

    def test_a_wrong_baseline_or_folder_is_refused_and_the_page_stays(self):
        self.run_study("--summary-only")
        expected = self.files()
        for baseline, cause in {
            "6": "from 0 to 5",
            "-1": "from 0 to 5",
            f"{COUNT}=7": 'there are "2", "3", "4"',
            f"{COUNT}s=2": f'did you mean "{COUNT}"',
        }.items():
            self.assertIn(cause, self.refusal("report", RESULTS, f"--baseline={baseline}"))
        self.assert_files(expected)
        self.assertIn("no summary.parquet", self.refusal("report", "nowhere"))
        self.assertFalse((self.folder / "nowhere").exists())


class HistoryReportTest(ReportTest):
    def write_history(self, rows):
        with (self.folder / "jobs.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("name", "submit", "start", "finish"), *rows])

    def metrics(self, *options, **more):
        return self.rackcast("metrics", "jobs.csv", "--chunk-size=1", "--chunk-unit=year", *options, **more)

    def test_each_moment_of_wall_time_counts_once(self):
        sim = [("x_20000101_m_1_SIM", 0, 10, 110), ("x_20000101_m_2_SIM", 110, 130, 230)]
        self.write_history([*sim, ("x_20000101_m_1_POST", 110, 115, 240), ("x_20000101_m_2_POST", 300, 307, 310)])
        self.metrics("--report", "new/page.html")
        self.assertEqual(
            self.page("new/page.html")["charts"]["wall_time_s"],
            {"sim_running": 200, "sim_queueing": 30, "other_running": 13, "other_queueing": 7, "nothing": 60},
        )

    def test_a_long_history_is_thinned_and_keeps_its_outlier(self):
        run_s = {chunk: 900 if chunk == 3333 else 100 + chunk % 7 for chunk in range(1, 7001)}
        self.write_history([(f"x_20000101_m_{c}_SIM", c * 1000, c * 1000, c * 1000 + s) for c, s in run_s.items()])
        self.metrics("--report", "page.html")
        charts = self.page("page.html")["charts"]
        self.assertLessEqual(len(charts["speeds"]), 5000)
        self.assertLess(len(charts["jobs"]), 5500)
        self.assertEqual([speed[1:] for speed in charts["speeds"] if speed[3]], [[3333, 96, True]])
        self.assertEqual(charts["wall_time_s"]["sim_running"], sum(run_s.values()))

    def test_a_report_replaces_only_a_page(self):
        self.write_history([("x_20000101_m_1_SIM", 0, 10, 110)])
        self.assertIn("must not replace", self.metrics("--report", "jobs.csv", status=1).stderr)
        self.assertIn("file name", self.metrics("--report", "carbon", status=1).stderr)
        for _ in range(2):
            self.metrics("--report", "page.html")
        self.assertEqual(self.page("page.html")["charts"]["sypd"], 864)


if __name__ == "__main__":
    unittest.main()
