"""The twins of real sites, whose errors the manual gives. None may become worse."""

import gzip
import json
import unittest

from harness import SANITIZERS, SHARED, CommandTest, needs_shared, skip_file

SITES = SHARED / "data/slurm"


@needs_shared
class RealSites(CommandTest):
    def twin(self, site, *options, log=None):
        dumps = [f"--{file.stem}={file}" for file in (SITES / site).glob("*.txt") if file.stem != "jobs"]
        log = log or next((SITES / site).glob("jobs.txt*"))
        files = (log, "--conf", SITES / site / "slurm.conf", *dumps)
        return json.loads(self.rackcast("twin", *files, "--core-speed", 2000, "-o", "site", "--json", *options).stdout)

    def assert_statement(self, statement, verdict, changes, bias, error_class):
        self.assertEqual((statement["verdict"], statement["changes"]), (verdict, changes))
        self.assertLessEqual(abs(statement["twin"]["bias"]), abs(bias) + 0.05)
        self.assertLessEqual(statement["twin"]["error_class"], error_class + 0.05)

    def test_micro(self):
        self.assert_statement(self.twin("micro"), "good", [], -16.6, 16.6)

    def test_crowded(self):
        header, *rows = gzip.decompress((SITES / "crowded/jobs.txt.gz").read_bytes()).decode().splitlines(keepends=True)
        submit = header.split("|").index("Submit")
        log = self.write("jobs.txt", header + "".join(row for row in rows if row.split("|")[submit] < "2021-01-28"))
        dates = ("--fit-from=2020-10-10", "--test-from=2020-11-24", "--test-to=2021-01-08")
        self.assert_statement(self.twin("crowded", *dates, log=log), "good", ["recorded_priority"], 11.8, 12.5)

    def test_curie(self):
        self.assert_statement(self.twin("curie"), "rough", ["inferred_limits"], -34.0, 37.9)

    def test_saliksik(self):
        self.assert_statement(self.twin("saliksik"), "poor", ["inferred_limits"], -89.1, 89.1)

    def test_what_ifs_come_close_to_what_slurm_then_did(self):
        self.twin("site-a", "--no-test")
        experiment = json.loads((self.folder / "site/experiment.json").read_text())
        for change, slurm_s, twin_s in [
            ({}, 63, 70),
            ({"topology.clusters[0].hosts[1].count": 10}, 23, 20),
            (
                {"allocationPolicy.priority.weightFairshare": 0, "allocationPolicy.priority.weightJobSize": 40_000},
                127,
                137,
            ),
            ({"allocationPolicy.qos[0].perUser.jobs": 3}, 110, 129),
        ]:
            with self.subTest(change):
                self.write(
                    "site/what-if.json", experiment | {"sweep": {path: [value] for path, value in change.items()}}
                )
                self.rackcast("run", "site/what-if.json", "--summary-only", "--no-report")
                (wait_s,) = self.table("output/twin/summary.parquet")["wait_mean_s"]
                self.assertLessEqual(abs(wait_s - slurm_s), abs(twin_s - slurm_s) + 0.5)


if __name__ == "__main__":
    if SANITIZERS:
        skip_file("months of a real site take too long under the sanitizers")
    unittest.main()
