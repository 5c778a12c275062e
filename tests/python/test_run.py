"""`run`, `load` and `Results`, against the command line."""

import ast
import copy
import gc
import inspect
import json
import os
import pickle
import re
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
from support import COUNT, PACKAGES, PackageTest, cluster, experiment, rackcast, starts_s


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in Path(folder).rglob("*.parquet")}


class AgainstTheCommand(PackageTest):
    def setUp(self):
        super().setUp()
        self.rackcast("init", ".")
        self.content = json.loads(re.sub(r"//.*", "", Path("experiment.json").read_text()))

    def test_a_path_and_a_dict_give_the_bytes_of_the_command(self):
        self.rackcast("run", "experiment.json", "-o", "command")
        expected = files_in("command/example")
        self.assertGreater(len(expected), 30)
        unchanged = copy.deepcopy(self.content)
        for given in ("experiment.json", Path("experiment.json"), self.content):
            results = rackcast.run(given, output="python", parallelism=1)
            self.assertEqual(results.folder, self.folder.resolve() / "python/example")
            self.assertTrue(files_in(results.folder) == expected)
            self.assertTrue((results.folder / "report.html").is_file())
        self.assertEqual(self.content, unchanged)

    def test_a_refusal_and_a_warning_have_the_words_of_the_command(self):
        self.write("bad.json", self.content | {"runs": -1, "initialSeed": "x"})
        with self.assertRaises(ValueError) as caught:
            rackcast.run("bad.json")
        self.assertIs(type(caught.exception), rackcast.Error)
        lines = str(caught.exception).splitlines()
        self.assertEqual(len(lines), 2)
        self.assertEqual([f"error: {line}" for line in lines], self.refusal("run", "bad.json").splitlines())

        self.write("odd.json", self.content | {"rnus": 2})
        with self.assertWarns(rackcast.InputWarning) as warned:
            rackcast.run("odd.json", summary_only=True)
        self.assertEqual(warned.filename, __file__)
        self.assertIn(f"warning: {warned.warning}\n", self.rackcast("validate", "odd.json").stderr)
        with self.refused('unknown key "rnus"; did you mean runs'):
            rackcast.run("odd.json", strict=True)

    def test_loads_what_the_command_wrote(self):
        self.rackcast("run", "experiment.json", "-o", "out")
        results = rackcast.load("out/example")
        self.assertEqual(results.arrow("summary").to_pydict(), self.table("out/example/summary.parquet"))
        self.assertEqual(results.arrow("job", 4).to_pydict(), self.table("out/example/raw-output/4/seed=0/job.parquet"))
        with self.refused("^out: there is no summary.parquet here.*did you mean out/example"):
            rackcast.load("out")
        self.write("out/example/summary.parquet", "text")
        with self.refused("summary.parquet: this is not a Parquet file"):
            rackcast.load("out/example")


class Options(PackageTest):
    def test_a_sweep_adds_to_that_of_the_experiment(self):
        own = {"allocationPolicy.backfill": ("none", "easy")}
        for counts in (range(10, 12), np.array([10, 11]), pd.Series([10.0, 11.0]), {"from": np.int8(10), "to": 11}):
            results = rackcast.run(experiment(sweep=own), sweep={COUNT: counts})
            self.assertEqual(list(results.summary.hosts), [10, 11, 10, 11])
        self.assertEqual(starts_s(results, 0), [0, 100, 200, 300, 300, 300])
        self.assertEqual(starts_s(results, 2), [0, 100, 253, 3, 4, 353])

    def test_resume_skips_what_has_finished(self):
        first = rackcast.run(experiment(), output="out")
        again = rackcast.run(experiment(), output="out", sweep={COUNT: [10, 20]}, resume=True)
        self.assertEqual(starts_s(first), starts_s(again))
        self.assertEqual(list(again.summary.hosts), [10, 20])

    def test_resume_needs_a_folder_that_lasts(self):
        with self.refused("resume needs output or outputFolder"):
            rackcast.run(experiment(), resume=True)
        self.assertEqual(len(rackcast.run(experiment(outputFolder="out"), resume=True).summary), 1)

    def test_a_tilde_is_the_home(self):
        home = self.folder / "home"
        self.enterContext(mock.patch.dict(os.environ, HOME=str(home)))
        self.assertEqual(rackcast.run(experiment(), output="~/out").folder, home / "out/study")
        self.assertEqual(rackcast.load(Path("~/out/study")).folder, home / "out/study")

    def test_wrong_options_are_refused(self):
        for options, pattern in [
            ({"parallelism": 0}, "--parallelism is .0.; it must be a whole number from 1"),
            ({"parallelism": [2]}, "parallelism is a value of the type list"),
            ({"output": ""}, "--output is empty"),
            ({"output": "a\0b"}, "NUL"),
            ({"output": 3}, "output is a value of the type int; it must be a path"),
            ({"resume": "no"}, "resume is 'no'; it must be True or False"),
            ({"shard": "0/2"}, "'shard' is not an option of run"),
            ({"sweep": [1]}, "sweep is a value of the type list"),
            ({"sweep": {"topology.clustres": [1]}}, "did you mean clusters"),
        ]:
            with self.subTest(options), self.refused(pattern):
                rackcast.run(experiment(), **options)
        with self.refused("must be a path or a dict"):
            rackcast.run(None)

    def test_a_failed_write_is_an_os_error(self):
        self.write("file", "")
        with self.assertRaisesRegex(OSError, "^file/study: cannot be written"):
            rackcast.run(experiment(), output="file")


class Folders(PackageTest):
    def test_a_temporary_folder_lasts_as_long_as_the_results(self):
        gc.disable()
        self.addCleanup(gc.enable)
        results = rackcast.run(experiment())
        folder, twin = results.folder, copy.deepcopy(results)
        self.assertEqual(list(self.folder.iterdir()), [])
        del results
        self.assertEqual(len(twin.table("job")), 6)
        del twin
        self.assertFalse(folder.parent.exists())

    def test_a_pickle_outlasts_the_temporary_folder(self):
        results = rackcast.run(experiment())
        folder, starts, pickled = results.folder, starts_s(results), pickle.dumps(results)
        del results
        self.assertFalse(folder.exists())
        first, second = pickle.loads(pickled), pickle.loads(pickled)
        folder = first.folder
        del first
        self.assertFalse(folder.exists())
        self.assertEqual(starts_s(second), starts)

    def test_nothing_temporary_is_left_and_nothing_is_printed(self):
        (self.folder / "tmp").mkdir()
        printed = self.output_of("""
            import tempfile
            tempfile.tempdir = "tmp"
            rackcast.run(experiment(), output="out")
            try:
                rackcast.run(experiment(lambda sim: None))
            except rackcast.Error:
                assert os.listdir("tmp") == []
            kept = rackcast.run(experiment(shortest_first))
            assert len(kept.summary) == len(os.listdir("tmp")) == 1
        """)
        self.assertEqual([line for line in "".join(printed).splitlines() if not line.startswith("progress: ")], [])
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_a_named_folder_stays(self):
        rackcast.run(experiment(outputFolder=Path("output")))
        rackcast.run(experiment(outputFolder="unused"), output="given")
        gc.collect()
        self.assertEqual(sorted(file.parts[0] for file in Path().glob("*/study/summary.csv")), ["given", "output"])


class Tables(PackageTest):
    def test_chooses_a_scenario_and_a_seed(self):
        failures = [{"type": "prefab", "prefabName": "G5k06Exp"}]
        results = rackcast.run(experiment(runs=2, initialSeed=-1, failureModels=failures), sweep={COUNT: [10, 12]})
        for scenario, seed, folder in [(0, None, "0/seed=-1"), (np.int64(1), 0.0, "1/seed=0")]:
            expected = self.table(results.folder / "raw-output" / folder / "host.parquet")
            self.assertEqual(results.arrow("host", scenario, seed).to_pydict(), expected)
            self.assertEqual(list(results.table("host", scenario, seed).columns), list(expected))
        self.assertIsInstance(results.arrow("summary"), pa.Table)
        for arguments, pattern in [
            (("hosts",), "no table 'hosts'; it has .*host, job"),
            (("../../../summary",), "no table"),
            (("job", 2), "scenario is 2; it must be from 0 to 1"),
            (("job", 0, 1), "seed is 1; it must be from -1 to 0"),
            (("job", 0.5), "whole number"),
            ((None,), "name is None"),
        ]:
            with self.subTest(arguments), self.refused(pattern):
                results.table(*arguments)

    def test_a_replaced_table_is_an_error(self):
        first = rackcast.run(experiment(), output="out")
        loaded = rackcast.load(first.folder)
        second = rackcast.run(experiment(clusters=[cluster(30)]), output="out")
        for results in (first, loaded):
            with self.refused("job.parquet: the table has been replaced"):
                results.table("job")
            self.assertEqual(list(results.summary.hosts), [10])
        self.assertEqual(starts_s(second), [0, 1, 2, 3, 4, 5])

    def test_the_tables_of_another_experiment_are_not_given(self):
        rackcast.run(experiment(), output="out")
        results = rackcast.run(experiment(clusters=[cluster(30)]), output="out", summary_only=True)
        for each in (results, rackcast.load("out/study")):
            with self.refused("has no table 'job'.*summary_only"):
                each.table("job")

    def test_results_show_as_their_summary_and_can_be_pickled(self):
        results = rackcast.run(experiment(), output="out")
        self.assertEqual(results._repr_html_(), results.summary._repr_html_())
        self.assertEqual(repr(results), repr(results.summary))
        self.assertEqual(starts_s(pickle.loads(pickle.dumps(results))), starts_s(results))


class Names(unittest.TestCase):
    def test_the_stub_has_the_public_names_and_their_parameters(self):
        def public(owner):
            return sorted(name for name in dir(owner) if not name.startswith("_"))

        def compare(body, owner):
            nodes = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
            self.assertEqual(sorted(node.name for node in nodes), public(owner))
            for node in nodes:
                if inspect.isfunction(function := getattr(owner, node.name)):
                    source = ast.parse(inspect.cleandoc("\n" + inspect.getsource(function))).body[0]
                    self.assertEqual(ast.unparse(node.args), ast.unparse(source.args).replace("os.", ""))
            return {node.name: node.body for node in nodes}

        package = PACKAGES / "rackcast"
        self.assertTrue((package / "py.typed").is_file())
        self.assertEqual(
            public(rackcast), ["Error", "InputWarning", "Results", "forecast", "load", "metrics", "run", "twin"]
        )
        compare(compare(ast.parse((package / "__init__.pyi").read_text()).body, rackcast)["Results"], rackcast.Results)
        for node in ast.parse((package / "_core.pyi").read_text()).body:
            if isinstance(node, ast.ClassDef):
                compare(node.body, getattr(rackcast._core, node.name))


if __name__ == "__main__":
    unittest.main()
