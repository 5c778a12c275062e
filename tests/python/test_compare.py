"""`Results.compare`, against the command line."""

import io
import json
import unittest

import pandas as pd
from support import COUNT, PackageTest, rackcast


class Comparing(PackageTest):
    def setUp(self):
        super().setUp()
        self.rackcast("init", ".")
        sites = [{"site": name, "topology.clusters[0].powerSource.pue": pue} for name, pue in (("a", 1.1), ("b", 1.6))]
        self.sweep = {COUNT: [24, 32], "site": {"rows": sites}}
        self.results = rackcast.run("experiment.json", sweep=self.sweep, output="out", summary_only=True)

    def test_the_frame_is_the_csv_of_the_command(self):
        frame = self.results.compare(
            baseline={"count": 24}, pool="site", where=["wait_p95_s<2d"], best="hosts", by="policy"
        )
        options = [
            "--baseline",
            "count=24",
            "--pool",
            "site",
            "--where",
            "wait_p95_s<2d",
            "--best",
            "hosts",
            "--by",
            "policy",
        ]
        text = self.rackcast("compare", "out/example", "--csv", *options).stdout
        expected = pd.read_csv(io.StringIO(text), float_precision="round_trip")
        self.assertEqual(len(frame), 2)
        pd.testing.assert_frame_equal(frame, expected, check_dtype=False, check_exact=True)
        spread = json.loads(self.rackcast("compare", "out/example", "--json", *options).stdout)["spread"]
        self.assertEqual(frame.attrs["spread"], spread)

    def test_a_question_without_an_answer(self):
        with self.assertWarnsRegex(rackcast.InputWarning, "no row meets the conditions"):
            self.assertTrue(self.results.compare(where="hosts>99").empty)
        with self.assertRaisesRegex(rackcast.Error, "did you mean carbon_net_kg"):
            self.results.compare(figure="carbon_net")

    def test_results_that_were_replaced_are_not_taken_for_these(self):
        rackcast.run("experiment.json", sweep={COUNT: [30]}, output="out", summary_only=True)
        with self.assertRaisesRegex(rackcast.Error, "has been replaced"):
            self.results.compare()


if __name__ == "__main__":
    unittest.main()
