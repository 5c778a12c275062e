"""rackcast size: the least value that meets some bounds."""

import json
import shutil
import unittest

from harness import ROOT, SANITIZERS, SHARED, CommandTest, needs_shared

HOSTS = "topology.clusters[0].hosts[0].count"
CORES = "topology.clusters[0].hosts[0].cpu.coreCount"


class SizeTest(CommandTest):
    """Twelve tasks of 100 s that each fill a host arrive together: n hosts need ceil(12 / n) rounds."""

    def setUp(self):
        super().setUp()
        host = {
            "count": 12,
            "cpu": {"coreCount": 4, "coreSpeed": 1000},
            "memory": {"memorySize": 1000},
            "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 200},
        }
        self.write("topology.json", {"clusters": [{"hosts": [host]}]})
        self.workload("twelve", 12)
        self.experiment(["twelve"])

    def workload(self, name, tasks):
        rows = "".join(f"{task},2025-01-01,4,4000,10\n" for task in range(tasks))
        self.write(f"{name}/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n" + rows)
        rows = "".join(f"{task},100000,4000\n" for task in range(tasks))
        self.write(f"{name}/fragments.csv", "id,duration,cpu_usage\n" + rows)

    def experiment(self, workloads, **more):
        workloads = [{"pathToFile": str(name), "type": "ComputeWorkload"} for name in workloads]
        self.write("e.json", {"topologies": [{"pathToFile": "topology.json"}], "workloads": workloads, **more})

    def size(self, *conditions, path=HOSTS, least=1, most=20, status=0, options=("--json",)):
        until = [word for condition in conditions for word in ("--until", condition)]
        bounds = ["--min", least, "--max", most]
        return self.rackcast("size", "e.json", "--vary", path, *bounds, *until, *options, status=status)

    def answer(self, *conditions, **options):
        return json.loads(self.size(*conditions, **options).stdout)

    def test_finds_the_least_value_for_every_bound(self):
        for rounds, hosts in [(1, 12), (2, 6), (3, 4), (5, 3), (11, 2), (12, 1)]:
            answer = self.answer(f"makespan_s<={100 * rounds}")
            self.assertEqual(answer["value"], hosts)
            self.assertLessEqual(len(answer["trials"]), 6)
            for trial in answer["trials"]:
                self.assertEqual(trial["makespan_s"], 100 * -(-12 // trial["value"]))
                self.assertEqual(trial["passed"], trial["value"] >= hosts)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["e.json", "topology.json", "twelve"])

    def test_the_ends_of_the_range_can_be_the_answer(self):
        self.assertEqual(self.answer("wait_max_s<=0", most=12)["value"], 12)
        self.assertEqual(len(self.answer("wait_max_s<=0", least=12, most=12)["trials"]), 1)
        self.assertIn("is 15. That is --min", self.size("wait_max_s<=0", least=15, options=()).stdout)

    def test_every_condition_must_hold(self):
        answer = self.answer("makespan_s<=300", " cores >= 30 ", "cores<=80")
        self.assertEqual(answer["value"], 8)
        first = {"value": 20, "passed": True, "makespan_s": 100, "cores": 80, "tasks_unplaceable": 0}
        self.assertEqual(answer["trials"][0], first)

    def test_every_run_must_pass_and_a_sweep_of_the_path_is_replaced(self):
        self.workload("eighteen", 18)
        self.experiment(["twelve", "eighteen"], sweep={HOSTS: [1, 2]})
        answer = self.answer("makespan_s<=200", "tasks_completed>=1")
        self.assertEqual(answer["value"], 9)
        self.assertEqual(answer["trials"][0]["tasks_completed"], 12)

    def test_a_path_that_follows_the_varied_one_follows_each_trial(self):
        self.experiment(["twelve"], sweep={CORES: {"of": HOSTS, "times": 4}})
        self.assertEqual(self.answer("wait_max_s<=0")["value"], 4)

    def test_a_value_at_which_tasks_fit_no_host_does_not_pass(self):
        done = self.size("tasks_late<=0", path=CORES, options=())
        self.assertIn(" 3  fails   tasks_late 0 <= 0, no host fits 12 tasks\n", done.stdout)
        self.assertIn("passes is 4.", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_a_maximum_that_is_not_enough_gives_null(self):
        done = self.size("makespan_s<=99", status=1)
        trial = {"value": 20, "passed": False, "makespan_s": 100, "tasks_unplaceable": 0}
        self.assertEqual(json.loads(done.stdout), {"value": None, "trials": [trial]})
        self.assertIn("--max 20 is not enough", done.stderr)

    def test_a_null_figure_does_not_pass(self):
        self.assertIsNone(self.answer("carbon_total_kg<=1e9", status=1)["trials"][0]["carbon_total_kg"])
        self.assertIn("carbon_total_kg is null", self.size("carbon_total_kg>=0", status=1, options=()).stdout)

    def test_conditions_have_units_and_every_relation(self):
        def answer(condition):
            return json.loads(self.size(condition).stdout)["value"]

        self.assertEqual(answer("wait_p95_s<=10min"), answer("wait_p95_s<=600"))
        least = answer("wait_max_s<=0")
        self.assertEqual([answer(text) for text in ("wait_max_s=0", "wait_max_s<1ms")], [least, least])
        self.assertEqual(answer("hosts>3"), answer("hosts>=4"))

    def test_bad_conditions_are_explained(self):
        for condition, message in [
            ("wait_p95<=600", "did you mean wait_p95_s?"),
            ("policy<=1", "those are hosts, cores"),
            ("wait_p95_s==600", "one of < <= > >= = !="),
            ("wait_p95_s=<600", "one of < <= > >= = !="),
            ("wait_p95_s", "one of < <= > >= = !="),
            ("wait_p95_s<=", "and a value"),
            ("wait_p95_s<=10kW", "a number of s, or one with a unit of that kind"),
            ("wait_p95_s<=1,000", "a number of s"),
            ("hosts<=nan", "plain number"),
        ]:
            self.assertIn(message, self.size(condition, status=2).stderr)

    def test_bad_bounds_and_paths_are_refused_before_the_first_trial(self):
        for options, message in [
            ({"least": 5, "most": 4, "status": 2}, "at most --max"),
            ({"least": 1.5, "status": 2}, "whole number"),
            ({"most": 2**63 - 1, "status": 2}, "whole number"),
            ({"least": -3, "status": 1}, "--min: "),
            ({"least": 0, "status": 1}, "error: with --min 0: topology.json:1:1: the file has no host"),
            ({"most": 10**8, "status": 1}, "error: with --max 100000000: topology.json:1:1: the file has 100000000"),
            ({"path": HOSTS + "s", "status": 1}, "did you mean count?"),
            ({"path": "topology.clusters[3].count", "status": 1}, "the list has 1 entry"),
        ]:
            done = self.size("makespan_s<=1000", options=(), **options)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_sweep_confirms_the_answer_of_the_capacity_plan(self):
        example = shutil.copytree(ROOT / "examples/capacity-plan", self.folder / "example")
        sizing = json.loads((example / "sizing.json").read_text())
        self.write("example/sizing.json", sizing | {"sweep": {HOSTS: {"from": 8, "to": 32}}})
        self.rackcast("import", "sacct", "jobs.txt", "-o", "jobs", "--core-speed", 2400, cwd=example)
        self.rackcast("run", "sizing.json", "--summary-only", cwd=example)
        summary = self.table("example/output/sizing/summary.parquet")
        enough = [hosts for hosts, wait in zip(summary["hosts"], summary["wait_p95_s"], strict=True) if wait <= 21600]
        self.assertIn(f"passes is {min(enough)}.", (example / "README.md").read_text())

    @needs_shared
    @unittest.skipIf(SANITIZERS, "too slow under a sanitizer")
    def test_the_surf_week_needs_155_hosts(self):
        shutil.copyfile(SHARED / "data/measured/surf_week_topology.json", self.folder / "topology.json")
        self.experiment([SHARED / "data/workloads/surf_week"])
        self.assertEqual(self.answer("wait_p95_s<=600", least=100, most=277)["value"], 155)


if __name__ == "__main__":
    unittest.main()
