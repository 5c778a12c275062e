"""`rackcast.twin`, against the command line."""

import json
import unittest
from datetime import date, datetime
from pathlib import Path

from support import PackageTest, rackcast

import made_up  # isort: skip


class Twins(PackageTest):
    def setUp(self):
        super().setUp()
        self.write("jobs.txt", made_up.slurm_log(most_per_user=4))
        self.write("slurm.conf", "NodeName=n[1-16] CPUs=32\nPartitionName=main Nodes=ALL\n")

    def test_the_statement_and_the_files_are_the_command_s(self):
        dates = {"fit_from": date(2025, 1, 1), "test_from": datetime(2025, 1, 2, 6)}  # noqa: DTZ001
        statement = rackcast.twin("jobs.txt", conf="slurm.conf", core_speed=2000, output="ours", **dates)
        options = ("--core-speed=2000", "--fit-from=2025-01-01", "--test-from=2025-01-02T06:00:00", "--json")
        printed = self.rackcast("twin", "jobs.txt", "--conf=slurm.conf", "-o", "theirs", *options).stdout
        self.assertEqual(statement, json.loads(printed))
        for name in ("experiment.json", "topology.json", "twin.json", "report.html", "workload/tasks.parquet"):
            self.assertEqual(Path("ours", name).read_bytes(), Path("theirs", name).read_bytes(), name)

    def test_without_a_log_it_describes_the_site(self):
        self.write("slurm.conf", "NodeName=n[1-2] CPUs=4\nLicenses=x:1\n")
        with self.assertWarnsRegex(rackcast.InputWarning, 'slurm.conf:2: "Licenses" is not modelled'):
            site = rackcast.twin(conf=Path("slurm.conf"))
        self.assertEqual(site, {"hosts": 2, "cores": 8, "gpus": 0, "partitions": {}, "not_modelled": ["Licenses"]})
        with self.assertRaisesRegex(rackcast.Error, "strict refuses"):
            rackcast.twin(conf="slurm.conf", strict=True)

    def test_the_results_of_its_experiment_have_groups(self):
        rackcast.twin("jobs.txt", conf="slurm.conf", core_speed=2000, output="site", no_test=True)
        with self.assertWarnsRegex(rackcast.InputWarning, "cpuPowerModel"):
            results = rackcast.run("site/experiment.json")
        users = results.groups.query("kind == 'user'").set_index("name")["tasks"]
        self.assertEqual(users.to_dict(), results.table("job")["user"].value_counts().to_dict())

    def test_a_log_needs_a_folder(self):
        with self.assertRaisesRegex(rackcast.Error, "needs a folder"):
            rackcast.twin("jobs.txt", conf="slurm.conf", core_speed=2000)


if __name__ == "__main__":
    unittest.main()
