"""rackcast compare, against the same steps done with pandas on the summary."""

import io
import json
import shutil
import unittest

import pandas as pd
from harness import ROOT, SANITIZERS, SHARED, CommandTest, needs_shared
from studies import CAPACITY, CARBON, COUNT, RESULTS, StudyTest

SPEED = "topology.clusters[0].battery.chargingSpeed"
MODEL = "topology.clusters[0].hosts[0].cpuPowerModel"
REGIONS = {"rows": [{"region": "east", CARBON: "carbon/a.csv"}, {"region": "west", CARBON: "carbon/b.csv"}]}
POLICIES = [{"type": "prefab", "policyName": "Mem"}, {"type": "timeshift"}]
SAMPLED = [{"type": "ComputeWorkload", "pathToFile": "jobs", "deferAll": True, "sampleFraction": 0.7}]
# Student's t at 97.5%, by the number of runs.
T = {3: 4.302652729749462, 6: 2.570581835636314}


class Comparing(StudyTest):
    def study(self, paths, **keys):
        self.sweep(paths, **keys)
        self.done = self.run_study("--summary-only", "--no-report")
        return pd.read_parquet(self.folder / RESULTS / "summary.parquet")

    def compare(self, *options):
        return json.loads(self.rackcast("compare", RESULTS, "--json", *options).stdout)

    def scenarios(self, *options):
        return [row["scenario"] for row in self.compare(*options)["rows"]]

    def changes(self, *options):
        rows = self.compare("--figure", "carbon_net_kg", *options)["rows"]
        return [row["figures"]["carbon_net_kg"]["change_pct"] for row in rows]

    def assert_baselines(self, runs, baselines, *options):
        carbon = runs.carbon_net_kg
        changes = self.changes(*options)
        self.assertEqual([change is None for change in changes], [base is None for base in baselines])
        for run, base in enumerate(baselines):
            if base is not None:
                self.assertAlmostEqual(changes[run], 100 * (carbon[run] / carbon[base] - 1), places=9)

    def test_changes_are_by_seed_and_then_pooled_with_their_intervals(self):
        paths = {"region": REGIONS, CAPACITY: [0, 1, 3], SPEED: {"of": CAPACITY, "times": 400}}
        runs = self.study(paths, workloads=SAMPLED, runs=3, maxNumFailures=[1, 2])
        # The list of maxNumFailures has no column, and changes slowest.
        runs["hidden"] = runs.scenario // 6
        bases = runs[runs[CAPACITY] == 0].set_index(["hidden", "region", "seed"]).carbon_net_kg
        runs["change"] = 100 * (runs.carbon_net_kg / runs.join(bases.rename("b"), on=bases.index.names).b - 1)
        for pool, keys in (([], ["scenario"]), (["--pool", "region"], ["hidden", CAPACITY])):
            found = self.compare("--baseline", "capacity=0", *pool)
            groups = [group for _, group in runs.groupby(keys)]
            for row, group in zip(found["rows"], groups, strict=True):
                self.assertEqual((row["scenario"], row["runs"]), (group.scenario.min(), len(group)))
                self.assertEqual((CARBON in row["settings"], row["settings"][SPEED]), (not pool, group[SPEED].min()))
                expected = []
                for values in (group.carbon_net_kg, group.change):
                    expected += [values.mean() + side * T[len(group)] * values.sem() for side in (0, -1, 1)]
                for one, other in zip(row["figures"]["carbon_net_kg"].values(), expected, strict=True):
                    self.assertAlmostEqual(one, other, places=9)
            means = pd.Series([group.change.mean() for group in groups])
            expected = [*means.quantile([0, 0.25, 0.5, 0.75, 1]), (means.round(9) < 0).sum(), len(means)]
            for one, other in zip(found["spread"]["carbon_net_kg"].values(), expected, strict=True):
                self.assertAlmostEqual(one, other, places=9)
        self.assertIn("Each row is the mean of 3 runs", self.done.stdout)
        self.assertEqual(self.done.stdout.count(" west "), 6)

    def test_figures_that_differ_only_by_rounding_are_equal(self):
        runs = self.study({CAPACITY: [0, 1, 2]})
        runs["carbon_net_kg"] = [0.1 + 0.2, 0.3, 0.3000003]
        self.write(f"{RESULTS}/summary.parquet", runs.to_dict("list"))
        self.assertEqual([round(change, 9) for change in self.changes("--baseline", "0")], [0, 0, 0.0001])
        self.assertEqual(self.compare("--baseline", "0")["spread"]["carbon_net_kg"]["below_zero"], 0)
        self.assertEqual(self.scenarios("--best", "carbon_net_kg"), [0])
        self.assertEqual(self.scenarios("--where", "carbon_net_kg<=0.3"), [0, 1])
        self.assertEqual(self.scenarios("--where", "carbon_net_kg!=300g"), [2])

    def test_a_lower_cost_is_a_negative_change_also_below_zero(self):
        self.study({"topology.clusters[0].powerSource.pricePerKwh": [-2, -3, -1, 1]})
        found = self.compare("--baseline", 0, "--figure", "energy_cost_net")
        changes = [round(row["figures"]["energy_cost_net"]["change_pct"], 9) for row in found["rows"]]
        self.assertEqual((changes, found["spread"]["energy_cost_net"]["below_zero"]), ([0, -50, 50, 150], 1))

    def test_a_baseline_has_the_given_values_and_is_otherwise_alike(self):
        paths = {CAPACITY: [0, 2], SPEED: {"of": CAPACITY, "times": [100, 900]}}
        runs = self.study(paths, allocationPolicies=POLICIES, baseline={"policy": "Mem"})
        self.assertIn("Changes are against policy = Mem.", self.done.stdout)
        self.assert_baselines(runs, [0, 1, 2, 3, 0, 1, 2, 3])
        self.assert_baselines(runs, [2, 3, 2, 3, 6, 7, 6, 7], "--baseline", "battery.capacity=2000 Wh")
        self.assert_baselines(runs, [1, 1, 3, 3, 5, 5, 7, 7], "--baseline", "chargingSpeed.times=900")
        self.assert_baselines(runs, [3, 3, 3, 3, 7, 7, 7, 7], "--baseline", "chargingSpeed=1.8kW")
        self.assert_baselines(runs, [0, 1, 0, 1, 4, 5, 4, 5], "--baseline", "chargingSpeed=0")
        self.assert_baselines(runs, [2, 3] * 4, "--baseline", "capacity=2", "--baseline", "policy=Mem")
        self.assert_baselines(runs, [5] * 8, "--baseline", 5)
        self.assertEqual(self.scenarios("--pool", "chargingSpeed"), [0, 2, 4, 6])
        waits = self.compare("--figure", "task_failures")["rows"][1]["figures"]["task_failures"]
        self.assertEqual((waits["mean"], waits["change_pct"], waits["low"]), (0, None, None))

    def test_a_baseline_that_is_unknown_or_ambiguous_is_refused(self):
        rows = [{"case": name, COUNT: count} for name, count in zip("abc", (2, 2, 3), strict=True)]
        self.study({"case": {"rows": rows}})
        for options, message in [
            (["count=2"], "the scenarios 0 and 1 both have"),
            (["count=5"], 'there are "2", "3"'),
            (["cas=a"], 'did you mean "case"?'),
            (["case=a", "--baseline", "count=3"], "no run has all of"),
            (["3"], "from 0 to 2"),
        ]:
            self.assertIn(message, self.refusal("compare", RESULTS, "--baseline", *options))
        self.sweep({"case": {"rows": rows}}, baseline={"case": "d"})
        for command in ("validate", "run"):
            self.assertIn('baseline: no run has "d" as its case', self.refusal(command, "experiment.json"))

    def test_conditions_read_figures_settings_and_units(self):
        runs = self.study({COUNT: [2, 3, 5], SPEED: [500, "2 kW"]}, allocationPolicies=POLICIES)
        carbon_g = 1000 * runs.carbon_net_kg.median()
        for condition, holds in [
            ("wait_p95_s <= 2h30min", runs.wait_p95_s <= 9000),
            (f"CARBON_NET_KG>{carbon_g} g", runs.carbon_net_kg > carbon_g / 1000),
            ("cpu_utilization_mean<30%", runs.cpu_utilization_mean < 0.3),
            ("policy=Mem", runs.policy == "Mem"),
            ("policy!='Mem'", runs.policy != "Mem"),
            ("hosts.count>=3", runs.hosts >= 3),
            ("chargingSpeed>0.6kW", runs.scenario % 2 == 1),
            ("chargingSpeed=2000", runs.scenario % 2 == 1),
            ("scenario<2", runs.scenario < 2),
        ]:
            self.assertTrue(holds.any() and not holds.all(), condition)
            self.assertEqual(self.scenarios("--where", condition), list(runs.scenario[holds]), condition)
        for options, message in [
            (["--where", "count>9"], "no row meets the conditions"),
            (["--where", "wait_p59_s<1"], 'did you mean "wait_p'),
            (["--where", "wait_p95_s<3kW"], "must be a number of s"),
            (["--where", "policy<Mem"], "only = and != compare"),
            (["--where", "policy=Memo"], 'did you mean "Mem"?'),
            (["--where", "count=2", "--pool", "count"], "count is pooled"),
            (["--figure", "energy_cost_net"], "no run has a value for energy_cost_net"),
        ]:
            self.assertIn(message, self.refusal("compare", RESULTS, *options))
        for options in (["--where", "count==2"], ["--by", "count"], ["--csv", "--json"]):
            self.rackcast("compare", RESULTS, *options, status=2)

    def test_the_best_of_each_group_does_all_the_work(self):
        cores = "topology.clusters[0].hosts[0].cpu.coreCount"
        runs = self.study({"region": REGIONS, cores: [1, 8], CAPACITY: [0, 1, 3]})
        self.assertEqual(runs[cores][runs.carbon_net_kg.idxmin()], 1)
        # A battery that never delivers changes nothing but the rounding, and the first of equal runs is the best.
        whole = runs[runs[cores] == 8].round({"carbon_net_kg": 9}).groupby("region").carbon_net_kg
        self.assertEqual(self.scenarios("--best", "carbon_net_kg", "--by", "region"), list(whole.idxmin()))
        self.assertEqual(self.scenarios("--best-highest", "carbon_net_kg", "--by", "region"), list(whole.idxmax()))
        self.assertEqual(self.scenarios("--best-highest", "hosts"), [3])
        shutil.rmtree(self.folder / RESULTS / "journal")
        self.assertIn("6 rows cannot be best", self.rackcast("compare", RESULTS, "--best", "hosts").stderr)

    def test_a_group_without_the_figure_is_not_dropped_in_silence(self):
        self.write("carbon/old.csv", "timestamp,carbon_intensity\n2001-01-01 00:00,100\n2001-01-01 01:00,100\n")
        self.study({CARBON: ["carbon/a.csv", "carbon/old.csv"], CAPACITY: [0, 1]})
        done = self.rackcast("compare", RESULTS, "--best", "carbon_net_kg", "--by", CARBON)
        self.assertIn("2 rows cannot be best, since carbon_net_kg is unknown there", done.stderr)

    def test_the_csv_has_every_digit_and_keeps_text_as_text(self):
        rows = [{"case": "=1+1", COUNT: 2}, {"case": 'a, "b"', COUNT: 3}]
        runs = self.study({"case": {"rows": rows}})
        text = self.rackcast("compare", RESULTS, "--csv", "--baseline", "count=2").stdout
        table = pd.read_csv(io.StringIO(text), float_precision="round_trip")
        self.assertEqual(list(table.case), ["'=1+1", 'a, "b"'])
        self.assertEqual(list(table.carbon_net_kg), list(runs.carbon_net_kg))
        self.assertEqual(list(table.carbon_net_kg_change_pct), self.changes("--baseline", "count=2"))

    def test_a_swept_object_is_labelled_by_the_keys_in_which_it_differs(self):
        saving = {"bootSeconds": 60, "bootPower": 100, "offPower": 5}
        self.study({
            MODEL: [{"modelType": kind, "idlePower": 80, "maxPower": 300} for kind in ("sqrt", "cubic")],
            "topology.clusters[0].hosts[0].powerSaving": [None, *({**saving, "idleSeconds": s} for s in (60, 600))],
        })  # fmt: skip
        self.assertRegex(self.done.stdout, r"\n +5 +cubic +idleSeconds 600 ")
        self.assertEqual(self.scenarios("--where", "cpuPowerModel=cubic", "--where", "powerSaving=null"), [3])

    def test_a_summary_of_an_earlier_release_is_compared_by_its_plain_figures(self):
        shutil.copytree(ROOT / "tests/commands/releases/0.2.0/output/shards", self.folder / RESULTS)
        runs = pd.read_parquet(self.folder / RESULTS / "summary.parquet")
        found = self.compare("--baseline", 0, "--best", "carbon_total_kg")["rows"]
        self.assertEqual([row["scenario"] for row in found], [runs.groupby("scenario").carbon_total_kg.mean().idxmin()])
        self.assertIn("have no net figures", self.rackcast("compare", RESULTS).stdout)
        self.assertIn("compare carbon_total_kg", self.refusal("compare", RESULTS, "--best", "carbon_net_kg"))

    def test_a_summary_without_its_notes_is_paired_alike(self):
        paths = {CAPACITY: [0, 2], SPEED: {"of": CAPACITY, "times": 300}, COUNT: [2, 3, 4]}
        runs = self.study(paths, allocationPolicies=POLICIES, maxNumFailures=[1, 2])
        questions = [("--baseline", text) for text in ("policy=Mem", "capacity=2", "chargingSpeed=0", "count=3")]
        expected = [self.changes(*question) for question in questions]
        self.write(f"{RESULTS}/summary.parquet", runs.to_dict("list"))
        self.assertEqual([self.changes(*question) for question in questions], expected)


@needs_shared
@unittest.skipIf(SANITIZERS, "it takes minutes under the sanitizers")
class SteamStudy(CommandTest):
    def test_the_changes_are_the_published_ones(self):
        (self.folder / "data").symlink_to(SHARED / "data")
        guide = (ROOT / "docs/guides/carbon-study.md").read_text()
        for name in ("topology.json", "charging.json"):
            self.write(name, guide.split(f"```json file={name}\n")[1].split("```")[0])
        self.rackcast("run", "charging.json", "--summary-only", "--no-report")
        text = self.rackcast("compare", "output/charging", "--where", "capacity>0", "--csv").stdout
        ours = pd.read_csv(io.StringIO(text)).set_index(["region", SPEED + ".times"]).carbon_net_kg_change_pct
        published = pd.read_csv(SHARED / "data/steam/published-charging.csv").set_index(["region", "watts_per_kwh"])
        without = published[published.capacity_kwh == 0].total_carbon_g.droplevel(1)
        theirs = 100 * (published[published.capacity_kwh > 0].total_carbon_g.div(without, level="region") - 1)
        differences = (ours.rename_axis(theirs.index.names) - theirs).abs()
        self.assertEqual(differences.count(), 3002)
        self.assertLess(differences.median(), 0.03)


if __name__ == "__main__":
    unittest.main()
