"""Lost time and forecasts of real experiments, where the reference data is present."""

import json
import unittest

import backtest
from backtest import DATA
from harness import SANITIZERS, CommandTest, skip_file


class RealHistories(CommandTest):
    def metrics(self, name):
        history = DATA / f"histories/{name}.csv"
        arguments = [history, "--conf", history.with_suffix(".yml")]
        if not history.exists():
            arguments = [DATA.parent / "experiments" / name, "--processors-per-node=48"]
        return json.loads(self.rackcast("metrics", *arguments, "--json").stdout)

    def expected(self, heading):
        """The rows of a table in the data's own description, as a name and its numbers."""
        table = (DATA / "README.md").read_text().partition(heading)[2].partition("\n\n")[0]
        rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
        self.assertGreaterEqual(len(rows), 3)
        words = [(name.strip("`"), " ".join(cells).replace(",", "").replace(";", "").split()) for name, *cells in rows]
        return [(name, [float(word) for word in cells if word != "of"]) for name, cells in words]

    def assert_range(self, spread, expected, tolerance):
        for rank, value in zip(["low", "median", "high"], expected, strict=True):
            self.assertAlmostEqual(spread[rank] / value, 1, delta=tolerance, msg=rank)

    def test_lost_time(self):
        for name, seconds in self.expected("| History | `span`"):
            with self.subTest(name):
                self.assertEqual(list(self.metrics(name)["lost_time"].values()), seconds)

    def test_wasted_attempts_and_slowest_chunks(self):
        found = self.metrics("cheyenne-01")
        self.assertEqual([round(value) for value in found["wasted"].values()], [7, 28_650, 17_190])
        self.assertEqual([name.split("_")[3] for name in found["slowest"][:2]], ["86", "84"])

    def test_forecasts_from_halfway(self):
        for name, (as_of, done, jobs, *figures) in self.expected("| History | TIME"):
            with self.subTest(name):
                rest = backtest.rest_of(DATA / f"histories/{name}.csv", int(as_of))
                progress = rest["progress"]
                self.assertEqual(progress["jobs_done"], done)
                self.assertEqual(progress["jobs_left"] + progress["jobs_running"], jobs - done)
                self.assert_range(rest["metrics"]["Total_core_hours"], figures[:3], 0.01)
                self.assertAlmostEqual(progress["actual"]["Total_core_hours"], figures[3], places=2)
                self.assert_range(rest["metrics"]["calendar_days"], figures[4:7], 0.03)
                self.assertAlmostEqual(progress["actual"]["calendar_days"], figures[7], places=3)

    def test_speeds_from_three_rows_of_a_scaling_table(self):
        rows = backtest.rows_of(DATA / "scaling/ifs-sr-cmip6.csv")
        known = [row for row in rows if row["cores"] in ("48", "384", "1008")]
        for cores, figures in self.expected("| Cores | `SYPD`"):
            self.assert_range(backtest.speeds_from(known, [cores])[0], figures[:3], 1e-4)

    def test_the_ranges_hold_nine_times_in_ten(self):
        trials = backtest.history_trials(DATA)
        self.assertEqual(len(trials["Total_core_hours"]), 244)
        self.assertLess(backtest.median_error(trials["Total_core_hours"]), 0.01)
        self.assertGreaterEqual(backtest.share_held(trials["Total_core_hours"]), 0.88)
        self.assertGreaterEqual(backtest.share_held(trials["calendar_days"]), 0.88)


if __name__ == "__main__":
    if not DATA.is_dir() or SANITIZERS:
        skip_file("needs the reference data and a build without sanitizers")
    unittest.main()
