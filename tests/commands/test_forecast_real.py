"""Forecasts against real runs and real configurations: the figures that docs/reference/forecast.md gives."""

import json
import shutil
import sqlite3
import unittest
from contextlib import closing
from itertools import pairwise

from harness import SANITIZERS, SHARED, CommandTest, skip_file

DATA = SHARED / "data/autosubmit"
OPTIONS = {"a3tb": ["--processors-per-node=48", "--post=CMORATM"], "t0ni": ["--processors-per-node=48"]}


class RealRuns(CommandTest):
    def errors(self, expid, history):
        """By how much the median of each figure differs from the real one, in percent."""
        experiment = DATA / "experiments" / expid
        real = json.loads(self.rackcast("metrics", experiment, "--json", *OPTIONS[expid]).stdout)
        done = self.rackcast("forecast", experiment, "--history", history, "--time=*=60s", "--json", *OPTIONS[expid])
        (variant,) = json.loads(done.stdout)["variants"]
        self.assertEqual(variant["completed"], 200)
        figures = variant["metrics"].items()
        return {key: 100 * abs(spread["median"] / real[key] - 1) for key, spread in figures if real.get(key)}

    def first_chunk_of(self, expid):
        """A copy of the experiment whose history ends after its first chunk."""
        pilot = shutil.copytree(DATA / "experiments" / expid, self.folder / expid, copy_function=shutil.copyfile)
        for folder in [pilot, *pilot.glob("*/")]:
            folder.chmod(0o700)
        for later in pilot.glob("tmp/*_fc0_2_*"):
            later.unlink()
        for database in DATA.glob(f"experiments/metadata/data/job_data_{expid}.db"):
            with closing(sqlite3.connect(shutil.copyfile(database, pilot / database.name))) as history, history:
                history.execute("DELETE FROM job_data WHERE chunk > 1")
        return pilot

    def test_a3tb_from_its_first_chunk(self):
        errors = self.errors("a3tb", self.first_chunk_of("a3tb"))
        self.assertLess(max(errors["SYPD"], errors["CHSY"]), 2)
        self.assertLess(errors["JPSY"], 10)
        self.assertAlmostEqual(errors["ASYPD"], 3, delta=1)

    def test_t0ni_from_its_first_chunk(self):
        errors = self.errors("t0ni", self.first_chunk_of("t0ni"))
        self.assertLess(max(errors["SYPD"], errors["CHSY"]), 2)
        self.assertAlmostEqual(errors["ASYPD"], 24, delta=1)

    def test_t0ni_from_its_whole_history(self):
        self.assertLess(self.errors("t0ni", DATA / "experiments/t0ni")["RSYPD"], 1)

    def test_one_run_of_a3tb_foretells_another_only_roughly(self):
        experiment = DATA / "experiments/a3tb"

        def error(pilot, later):
            real = self.rackcast("metrics", experiment, "--json", f"--run={later}", *OPTIONS["a3tb"]).stdout
            options = ["--history", experiment, f"--run={pilot}", "--time=*=60s", "--json", *OPTIONS["a3tb"]]
            (variant,) = json.loads(self.rackcast("forecast", experiment, *options).stdout)["variants"]
            return round(100 * abs(variant["metrics"]["SYPD"]["median"] / json.loads(real)["SYPD"] - 1))

        runs = [22, 34, 37, 40, 48, 51]  # Those with SIM jobs on 768 cores.
        of_the_last = [error(run, runs[-1]) for run in runs[:-1]]
        of_the_next = [error(*pair) for pair in pairwise(runs)]
        self.assertEqual((min(of_the_last), max(of_the_last)), (1, 30))
        self.assertEqual((min(of_the_next), max(of_the_next)), (6, 65))

    def test_every_production_configuration_forecasts_as_it_is(self):
        configurations = sorted(DATA.glob("workflows/real-*/"))
        self.assertEqual(sum(not path.name.endswith("-large") for path in configurations), 17)
        for configuration in configurations:
            with self.subTest(configuration.name):
                # The files of EC-Earth3 do not give the size of a node.
                node = ["--processors-per-node=48"] if "ecearth3" in configuration.name else []
                done = self.rackcast("forecast", configuration, "--time=*=60s", "--wait=1m", "--json", *node)
                self.assertEqual(json.loads(done.stdout)["variants"][0]["completed"], 1)


if __name__ == "__main__":
    if not DATA.is_dir() or SANITIZERS:
        skip_file("needs the reference data and a build without sanitizers")
    unittest.main()
