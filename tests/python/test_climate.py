"""`metrics` and `forecast`, against their commands."""

import json
import os
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import numpy as np
from support import PackageTest, rackcast

CONFIGURATION = """
DEFAULT: {EXPID: a001, HPCARCH: hpc}
EXPERIMENT: {DATELIST: 19900101, MEMBERS: fc0, CHUNKSIZEUNIT: month, NUMCHUNKS: 3}
PLATFORMS:
  HPC: {TYPE: slurm, PROCESSORS_PER_NODE: 128}
JOBS:
  SIM: {RUNNING: chunk, DEPENDENCIES: SIM-1, PROCESSORS: 1024, WALLCLOCK: "02:00"}
  POST: {RUNNING: chunk, DEPENDENCIES: SIM, PROCESSORS: 16, WALLCLOCK: "00:30"}
"""
HISTORY = """name,submit,start,finish,energy
a001_19900101_fc0_1_SIM,0,900,4400,19600000
a001_19900101_fc0_2_SIM,4410,8600,12250,20400000
a001_19900101_fc0_1_POST,4410,4700,5300,
"""


class Climate(PackageTest):
    def setUp(self):
        super().setUp()
        self.write("a001.yml", CONFIGURATION)
        self.write("jobs.csv", HISTORY)

    def printed(self, line, status=0):
        return json.loads(self.rackcast(*line.split(), "--json", status=status).stdout)

    def test_metrics(self):
        expected = self.printed(
            "metrics jobs.csv --chunk-size 2 --chunk-unit year --processors 1:255 --processors-per-node 128 "
            "--cf 250000 --pue 1.2 --drop-outliers --report command.html"
        )
        options = {"processors": "1:255", "processors_per_node": 128, "cf": 2.5e5, "pue": np.float64(1.2), "run": None}
        figures = rackcast.metrics(
            Path("jobs.csv"),
            chunk_size=np.int8(2),
            chunk_unit="year",
            drop_outliers=True,
            report="python.html",
            **options,
        )
        self.assertEqual(figures, expected)
        self.assertGreater(figures["SYPD"], 0)
        self.assertEqual(Path("python.html").read_text(), Path("command.html").read_text())

    def test_forecast(self):
        expected = self.printed(
            "forecast a001.yml --history jobs.csv --time POST=90s --wait 10m --runs 9 --seed -3 -o command "
            '--set EXPERIMENT.NUMCHUNKS=4,5 --set EXPERIMENT.MEMBERS=["fc0"] --set JOBS.SIM.RETRIALS=1'
        )
        varied = {"EXPERIMENT.NUMCHUNKS": range(4, 6), "EXPERIMENT.MEMBERS": [["fc0"]], "JOBS.SIM.RETRIALS": 1}
        options = {"time": {"POST": "90s"}, "wait": timedelta(minutes=10), "runs": 9, "seed": -3, "parallelism": 1}
        figures = rackcast.forecast("a001.yml", history="jobs.csv", set=varied, output="python", json=True, **options)
        self.assertEqual(figures, expected)
        self.assertEqual(len(figures["variants"]), 2)
        self.assertEqual(Path("python/1/history.csv").read_text(), Path("command/1/history.csv").read_text())

    def test_a_list_of_histories_is_compared(self):
        self.write("b.yml", CONFIGURATION.replace("1024", "512"))
        expected = self.printed("metrics jobs.csv jobs.csv --conf a001.yml --conf b.yml")
        self.assertEqual(rackcast.metrics(["jobs.csv", Path("jobs.csv")], conf=("a001.yml", "b.yml")), expected)
        self.assertEqual([row["Parallelization"] for row in expected["experiments"]], [1024, 512])
        self.assertEqual(rackcast.metrics(["jobs.csv"], conf="a001.yml"), {"experiments": expected["experiments"][:1]})

    def test_a_size_is_chosen(self):
        self.write("s.csv", "cores,SYPD\n512,1.2\n1024,2\n")
        heading, *rows = HISTORY.splitlines()
        self.write(
            "jobs.csv", "\n".join([f"{heading},ncpus", *(f"{row},{2048 if 'SIM' in row else 32}" for row in rows)])
        )
        expected = self.printed(
            "forecast a001.yml --history jobs.csv --history jobs.csv --scaling s.csv --startup 1m --years 2 "
            "--history-chunk 1month --threads-per-core 2 "
            "--fit-wallclock --deadline 3d --budget 1e6 --set JOBS.SIM.PROCESSORS=512,1024"
        )
        options = {"scaling": "s.csv", "startup": "1m", "years": 2, "fit_wallclock": True, "budget": 1e6}
        options |= {"history_chunk": "1month", "threads_per_core": 2}
        sizes = {"JOBS.SIM.PROCESSORS": [512, 1024]}
        plan = rackcast.forecast("a001.yml", history=["jobs.csv"] * 2, deadline=timedelta(3), set=sizes, **options)
        self.assertEqual(plan, expected)
        self.assertEqual(plan["best"], 1)

    def test_the_rest_of_an_experiment_as_of_a_datetime(self):
        expected = self.printed("forecast a001.yml --history jobs.csv --remaining --as-of 9000.5")
        self.assertEqual(expected["variants"][0]["progress"]["jobs_running"], 1)
        moment = datetime.fromtimestamp(9000.5, UTC)
        for as_of in [9000.5, moment, moment.replace(tzinfo=None)]:
            self.assertEqual(rackcast.forecast("a001.yml", history="jobs.csv", remaining=True, as_of=as_of), expected)

    def test_a_value_with_a_comma_stays_one_value(self):
        key = "MODEL.FILES"
        self.write("a001.yml", CONFIGURATION.replace("SIM: {", 'SIM: {FILE: "%MODEL.FILES%", '))
        for given, expected in [("sim.sh,namelist", ["sim.sh,namelist"]), (["a,b,c", "d"], ["a,b,c", "d"])]:
            variants = rackcast.forecast("a001.yml", time={"*": "9m"}, wait="1m", set={key: given})["variants"]
            self.assertEqual([variant["set"][key] for variant in variants], expected)

    def test_figures_that_hold_in_spite_of_an_error_come_with_a_warning(self):
        expected = self.printed("metrics jobs.csv --chunk-size 1 --chunk-unit day --processors 8 --tasks 4", status=1)
        with self.assertWarnsRegex(rackcast.InputWarning, "MISSING PROCESSORS_PER_NODE"):
            figures = rackcast.metrics("jobs.csv", chunk_size=1, chunk_unit="day", processors=8, tasks=4)
        self.assertEqual(figures, expected)
        self.assertIs(figures["error"], True)

    def test_a_tilde_is_the_home_and_a_whole_float_is_an_integer(self):
        self.enterContext(mock.patch.dict(os.environ, HOME=str(self.folder)))
        expected = self.printed("metrics jobs.csv --chunk-size 1 --chunk-unit year")
        figures = rackcast.metrics("~/jobs.csv", chunk_size=1.0, chunk_unit="year", report="~/page.html")
        self.assertEqual(figures["SYPD"], expected["SYPD"])
        self.assertTrue(Path("page.html").is_file())
        with self.refused("--chunk-size is .1.5."):
            rackcast.metrics("jobs.csv", chunk_size=1.5, chunk_unit="year")

    def test_refusals(self):
        with self.assertRaises(rackcast.Error) as caught:
            rackcast.metrics("absent.csv")
        self.assertEqual(f"error: {caught.exception}\n", self.refusal("metrics", "absent.csv"))
        with self.refused(r"^\\xff.csv: "):
            rackcast.metrics("\udcff.csv")
        for options, pattern in [
            ({"histroy": "jobs.csv"}, "'histroy' is not an option of forecast; did you mean history"),
            ({"wait": 60}, "--wait is .60.; it must be a time with its unit"),
            ({"start": "1h"}, "--start needs --machine"),
            ({"runs": [1]}, "runs is a value of the type list"),
            ({"pue": float("nan")}, "pue is nan"),
            ({"time": "SIM=1h"}, "time is a value of the type str; it must be a dict"),
            ({"set": {1: 1}}, "each key of set must be a text"),
            ({"set": {"A": []}}, r"set\['A'\] is empty"),
            ({"time": {"SIM": ["1h", "2h"]}}, "it must be SECTION=T"),
            ({"history": []}, "history is empty"),
            ({"history": ["jobs.csv", 3]}, r"history\[1\] is a value of the type int"),
            ({"as_of": "now"}, "--as-of needs --remaining"),
            ({"history": "\ud800"}, "not valid Unicode"),
        ]:
            with self.subTest(options), self.refused(pattern):
                rackcast.forecast("a001.yml", **options)

    def test_a_failed_write_is_an_os_error(self):
        with self.assertRaisesRegex(OSError, "cannot be written"):
            rackcast.forecast("a001.yml", history="jobs.csv", output="jobs.csv/inside")


if __name__ == "__main__":
    unittest.main()
