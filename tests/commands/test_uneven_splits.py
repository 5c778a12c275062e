"""Splits of a fixed length, of which the last of a chunk is short, and configurations that Autosubmit would not run."""

import json
import unittest

from harness import CommandTest

# February and March 2004 in weeks: 7 + 7 + 7 + 7 + 1 days, and 7 + 7 + 7 + 7 + 3.
DAYS = {1: [7, 7, 7, 7, 1], 2: [7, 7, 7, 7, 3]}
YEARS = [days / sum(chunk) / 12 for chunk in DAYS.values() for days in chunk]
WEEKS = {"RUNNING": "chunk", "DEPENDENCIES": "SIM-1", "SPLITS": "auto", "SPLITSIZE": 7}


class ConfiguredTest(CommandTest):
    def configure(self, sim=WEEKS, default=None, **top):
        content = {
            "DEFAULT": {"EXPID": "x", "HPCARCH": "hpc"} | (default or {}),
            "EXPERIMENT": {"DATELIST": "20040201", "MEMBERS": "m", "NUMCHUNKS": 2, "CHUNKSIZEUNIT": "month"},
            "PLATFORMS": {"HPC": {"TYPE": "slurm"}},
            "JOBS": {"SIM": sim},
        }
        self.write("x/conf/main.yml", content | top)


class UnevenSplits(ConfiguredTest):
    def record(self, chunks):
        """A history in which a day takes 100 s."""
        rows = [
            f"x_20040201_m_{chunk}_{split}_SIM,0,0,{100 * days}"
            for chunk, splits in chunks.items()
            for split, days in enumerate(splits, 1)
        ]
        return self.write("h.csv", "\n".join(["name,submit,start,finish", *rows]))

    def assert_years(self, expected, *arguments):
        jobs = json.loads(self.rackcast("metrics", *arguments, "--json").stdout)["considered"]
        self.assertEqual([round(job["yps"], 12) for job in jobs], [round(years, 12) for years in expected])
        return jobs

    def test_a_split_simulates_its_own_days(self):
        for splits in ["auto", {"20040201": [5, 5]}]:
            self.configure(WEEKS | {"SPLITS": splits})
            self.assert_years(YEARS, self.record(DAYS), "--conf=x")

    def test_saved_counts_that_the_size_does_not_explain_are_equal_parts(self):
        self.configure(WEEKS | {"SPLITS": {"20040201": [2, 2]}})
        self.assert_years([1 / 24] * 2, self.record({1: [7, 7]}), "--conf=x")

    def test_an_unfinished_chunk_has_the_splits_of_the_configuration(self):
        self.configure()
        self.assert_years(YEARS[:2], self.record({1: [7, 7]}), "--conf=x")

    def test_a_split_that_the_configuration_lacks_is_refused(self):
        self.configure(WEEKS | {"SPLITS": 4})
        self.assertIn("only 4 splits", self.refusal("metrics", self.record(DAYS), "--conf=x"))

    def test_a_forecast_scales_the_short_split_and_its_history_says_so(self):
        self.configure()
        done = self.rackcast("forecast", "x", "--time=SIM=700s", "--wait=0", "--json", "-o", "out")
        self.assertAlmostEqual(json.loads(done.stdout)["variants"][0]["metrics"]["SYPD"]["median"], 86_400 / 6 / 6000)
        jobs = self.assert_years(YEARS, "out/0/history.csv", "--chunk-size=1", "--chunk-unit=month")
        self.assertEqual([job["running"] for job in jobs], [100 * days for days in DAYS[1] + DAYS[2]])

    def test_a_short_split_of_a_history_is_drawn_at_its_own_pace(self):
        self.configure()
        lines = ["20040201000000 20040201000000 20040201001140", "20040201000000 20040201000000 20040201000140"]
        for split, line in zip([1, 5], lines, strict=True):
            self.write(f"x/tmp/x_20040201_m_1_{split}_SIM_TOTAL_STATS", f"{line} COMPLETED")
        done = self.rackcast("forecast", "x", "--history=x", "--json")
        spread = json.loads(done.stdout)["variants"][0]["metrics"]["SYPD"]
        for rank in ["p05", "p95"]:
            self.assertAlmostEqual(spread[rank], 86_400 / 12 / 2900, places=4)

    def test_a_recovered_record_is_told_by_its_pace_and_not_by_its_run_time(self):
        self.configure()
        for chunk in DAYS:
            for split in range(1, 6):
                finish = "0500" if (chunk, split) == (2, 5) else "1140"
                line = f"20040201000000 20040201000000 2004020100{finish} COMPLETED"
                self.write(f"x/tmp/x_20040201_m_{chunk}_{split}_SIM_TOTAL_STATS", line)
        self.assertIn('"x_20040201_m_1_5_SIM" took over', self.rackcast("forecast", "x", "--history=x").stderr)


class WhatAutosubmitWouldNotRun(ConfiguredTest):
    def forecast_refusal(self):
        return self.refusal("forecast", "x", "--time=*=1h", "--wait=0")

    def test_a_project_that_is_not_fetched(self):
        self.configure(default={"CUSTOM_CONFIG": "%PROJDIR%/a.yml"}, PROJECT={"PROJECT_TYPE": "git"})
        self.assertIn("project_files does not exist", self.forecast_refusal())
        self.write("x/proj/project_files/README", "")
        self.assertIn("a.yml, which does not exist", self.rackcast("workflow", "x").stderr)

    def test_a_platform_that_is_not_described(self):
        self.configure(WEEKS | {"PLATFORM": "hcp"})
        self.assertIn('PLATFORM is "hcp"; PLATFORMS does not describe it', self.forecast_refusal())

    def test_a_time_for_a_misspelt_section(self):
        self.configure()
        self.assertIn("did you mean SIM", self.refusal("forecast", "x", "--time=*=1h", "--time=SIMM=2h", "--wait=0"))

    def test_a_key_with_two_values(self):
        self.configure()
        self.write("x/conf/more.yml", "CONFIG:\n  RETRIALS: 1\n  retrials: 2\n")
        self.assertIn('more.yml:3:3: the key "retrials" is repeated, as "1" and then as "2"', self.forecast_refusal())


if __name__ == "__main__":
    unittest.main()
