"""How a forecast packs, places and retries jobs. Every expected time is worked out by plain arithmetic."""

import unittest
from itertools import groupby, pairwise

from test_forecast import CHAIN, DAY, ForecastTest, chunk, times, wrapper

OPTIONS = ("--time=*=100s", "--wait=10s")


class PackingTest(ForecastTest):
    def pack_sizes(self, *options):
        """The number of jobs in each batch job, in the order of submission."""
        self.variants(*OPTIONS, *options)
        batch_jobs = sorted((float(row["submit"]), row["wrapper"] or row["name"]) for row in self.history())
        return [len(list(jobs)) for _, jobs in groupby(batch_jobs)]


class Limits(PackingTest):
    def test_the_key_of_a_direction_wins_over_the_general_one(self):
        self.configure(CHAIN, chunks=7, WRAPPERS=wrapper("vertical", MAX_WRAPPED=2, MAX_WRAPPED_V=5))
        self.assertEqual(self.pack_sizes(), [5, 2])
        self.configure(CHAIN, members="m[1-7]", WRAPPERS=wrapper("horizontal", MAX_WRAPPED=2) | {"MAX_WRAPPED_H": 4})
        self.assertEqual(self.pack_sizes(), [4, 3])

    def test_a_sections_own_limit_counts_its_jobs_alone(self):
        jobs = {"SIM": chunk(), "POST": chunk(MAX_WRAPPED=2)}
        self.configure(jobs, chunks=4, WRAPPERS=wrapper("horizontal", "SIM POST"))
        self.assertEqual(self.pack_sizes(), [6, 2])
        self.configure(CHAIN, chunks=7, WRAPPERS=wrapper("vertical", MAX_WRAPPED=5))
        self.assertEqual(self.pack_sizes("--set=JOBS.SIM.MAX_WRAPPED=3"), [3, 3, 1])

    def test_the_general_processor_limit_stands_in_for_the_platforms(self):
        self.configure({"SIM": chunk(PROCESSORS=10)}, chunks=6, WRAPPERS=wrapper("horizontal"))
        self.assertEqual(self.pack_sizes("--set=CONFIG.MAX_PROCESSORS=39"), [3, 3])
        both = ["--set=CONFIG.MAX_PROCESSORS=39", "--set=PLATFORMS.HPC.MAX_PROCESSORS=40"]
        self.assertEqual(self.pack_sizes(*both), [4, 2])

    def test_jobs_that_are_laid_on_nodes_count_with_whole_nodes(self):
        for keys, sizes in [({}, [6]), ({"TASKS": 4}, [2, 2, 2]), ({"NODES": 2}, [3, 3])]:
            jobs = {"SIM": chunk(PROCESSORS=10, **keys)}
            self.configure(jobs, chunks=6, platform={"MAX_PROCESSORS": 100}, WRAPPERS=wrapper("horizontal"))
            self.assertEqual(self.pack_sizes("--processors-per-node=16"), sizes)
        self.assertIn("how many jobs that holds is unknown", self.refusal("forecast", "x", *OPTIONS))

    def test_jobs_that_a_limit_kept_back_are_held_again(self):
        self.configure(CHAIN, members="a b c d", CONFIG={"MAXWAITINGJOBS": 2}, WRAPPERS=wrapper("vertical"))
        self.assertEqual(list(self.submits(*OPTIONS).values()), [0, 0, 110, 110])

    def test_a_pack_waits_for_its_minimum_and_the_last_goes_with_fewer(self):
        jobs = CHAIN | {"POST": chunk("SIM")}
        self.configure(jobs, chunks=5, WRAPPERS=wrapper("horizontal", "POST", MIN_WRAPPED=3))
        submits = self.submits(*OPTIONS)
        self.assertEqual([submits[f"{n}_POST"] for n in range(1, 6)], [330, 330, 330, 550, 550])

    def test_a_strict_policy_never_lets_fewer_go(self):
        self.configure(CHAIN, chunks=6, WRAPPERS=wrapper("vertical", MIN_WRAPPED=3, MAX_WRAPPED=3, POLICY="strict"))
        self.assertEqual(self.pack_sizes(), [3, 3])
        self.variants(*OPTIONS, "--set=EXPERIMENT.NUMCHUNKS=5", status=1)
        self.assertIn("x_20000101_m_4_SIM waited for ever: WRAPPERS.W has fewer jobs", self.warnings)

    def test_no_job_runs_for_longer_than_its_platform_allows(self):
        self.configure({"SIM": chunk(WALLCLOCK="03:00")}, platform={"MAX_WALLCLOCK": "01:30"})
        self.variants("--time=SIM=2h", "--wait=0", status=1)
        self.assertIn("outlasted its WALLCLOCK of 01:30", self.warnings)

    def test_what_is_not_modelled_is_refused_by_name(self):
        for keys, name in [
            ({"WRAPPERS": wrapper("vertical", NODES=4)}, "WRAPPERS.W.NODES"),
            ({"WRAPPERS": wrapper("vertical") | {"RETRIALS": 4}}, "WRAPPERS.RETRIALS"),
            ({"WRAPPERS": wrapper("vertical") | {"CHECK_TIME_WRAPPER": 600}}, "WRAPPERS.CHECK_TIME_WRAPPER"),
            ({"WRAPPERS": wrapper("vertical", POLICY="lax")}, "WRAPPERS.W.POLICY"),
            ({"WRAPPERS": wrapper("horizontal-vertical", MAX_WRAPPED=2)}, "WRAPPERS.W.MAX_WRAPPED"),
            ({"WRAPPERS": wrapper("vertical-horizontal", MIN_WRAPPED=3)}, "WRAPPERS.W.MIN_WRAPPED"),
            ({"CONFIG": {"PRESUBMISSION": True}}, "CONFIG.PRESUBMISSION"),
            ({"CONFIG": {"DELAY_RETRY_TIME": "5m"}}, "CONFIG.DELAY_RETRY_TIME"),
            ({"platform": {"DELAY_RETRY_TIME": 5}}, "PLATFORMS.HPC.DELAY_RETRY_TIME"),
            ({"platform": {"SERIAL_PLATFORM": "nowhere"}}, "PLATFORMS.HPC.SERIAL_PLATFORM"),
        ]:
            self.configure(CHAIN, chunks=3, **keys)
            self.assertIn(f"{name} is ", self.refusal("forecast", "x", *OPTIONS))


class MixedWrappers(PackingTest):
    def starts(self, kind):
        jobs = CHAIN | {"POST": chunk("POST-1", WALLCLOCK="01:00")}
        self.configure(jobs, chunks=3, WRAPPERS=wrapper(kind, "SIM POST", MAX_WRAPPED_V=2))
        played = self.played(*times(SIM=100, POST=30), "--wait=10s")
        return [[played[f"{n}_{section}"][1] for n in (1, 2, 3)] for section in ("SIM", "POST")]

    def test_chains_side_by_side_keep_their_own_pace(self):
        self.assertEqual(self.starts("vertical-horizontal"), [[10, 110, 220], [10, 40, 220]])

    def test_a_stage_waits_for_all_of_the_one_before(self):
        self.assertEqual(self.starts("horizontal-vertical"), [[10, 110, 220], [10, 110, 220]])

    def test_stages_join_members(self):
        jobs = {"SIM": chunk("DA-1", WALLCLOCK="01:00"), "DA": chunk("SIM", WALLCLOCK="01:00", SYNCHRONIZE="member")}
        self.configure(jobs, chunks=2, members="a b c", WRAPPERS=wrapper("horizontal-vertical", "SIM DA"))
        self.assertEqual(self.pack_sizes(), [8])
        self.assert_close(self.medians(*OPTIONS), wall_days=410 / DAY)
        self.assert_metrics_agree(self.medians(*OPTIONS))


class Platforms(PackingTest):
    def test_only_a_platform_with_a_scheduler_of_its_own_takes_wrappers(self):
        for kind, sizes in [("slurm", [3]), ("ECaccess", [1, 1, 1]), ("ps", [1, 1, 1])]:
            self.configure(CHAIN, chunks=3, platform={"TYPE": kind}, WRAPPERS=wrapper("vertical"))
            self.assertEqual(self.pack_sizes(), sizes)
            self.assertEqual("takes no wrappers" in self.warnings, kind != "slurm")

    def test_jobs_of_one_processor_go_to_the_serial_platform(self):
        jobs = {"SIM": chunk(PROCESSORS=36), "ONE": {}, "NODES": {"NODES": 2}}
        self.configure(jobs, platform={"SERIAL_PLATFORM": "login", "TOTALJOBS": 1, "PROCESSORS_PER_NODE": 36})
        played = self.played(*OPTIONS)
        self.assertEqual(played, {"ONE": (0, 0, 100), "NODES": (0, 10, 110), "1_SIM": (110, 120, 220)})
        self.assert_close(self.medians(*OPTIONS), Billed_core_hours=3)


class Retries(PackingTest):
    def uneven_pilot(self):
        """Half of the attempts outlast a WALLCLOCK of one hour."""
        return "--history", self.record([("1_SIM", 500, 60, ""), ("2_SIM", 500, 4000, "")])

    def test_retrials_come_from_the_wrapper_the_section_or_config_and_never_the_platform(self):
        options = ["--time=SIM=2h", "--wait=0"]
        for keys, own, expected in [
            ({"platform": {"RETRIALS": 7}}, None, 0),
            ({"platform": {"RETRIALS": 7}, "CONFIG": {"RETRIALS": 1}}, None, 1),
            ({"CONFIG": {"RETRIALS": 1}}, 2, 2),
            ({"WRAPPERS": wrapper("horizontal", RETRIALS=3)}, 2, 3),
        ]:
            self.configure({"SIM": chunk(WALLCLOCK="01:00", RETRIALS=own)}, **keys)
            self.variants(*options, status=1)
            self.assertIn(f"(RETRIALS is {expected})", self.warnings)

    def test_a_vertical_wrapper_retries_in_place(self):
        self.configure(CHAIN, chunks=8, WRAPPERS=wrapper("vertical", RETRIALS=30, EXTEND_WALLCLOCK=40))
        figures = self.medians(*self.uneven_pilot(), "--runs=1")
        failures = sum(row["status"] == "FAILED" for row in self.history())
        self.assertGreater(failures, 0)
        self.assertEqual({row["wrapper"] for row in self.history()}, {"1"})
        running_s = 8 * 60 + failures * 3600
        self.assert_close(figures, wall_days=(500 + running_s) / DAY, Billed_core_hours=running_s / 3600)
        self.assert_metrics_agree(figures)

    def test_retries_in_place_end_at_the_wrappers_own_limit(self):
        self.configure(
            {"INI": chunk(WALLCLOCK="00:30"), "SIM": chunk("INI", WALLCLOCK="01:00", RETRIALS=1)},
            WRAPPERS=wrapper("vertical", "INI SIM"),
        )
        self.variants(*times(INI=60, SIM=4000), "--wait=0", status=1)
        self.assertIn("was ended by the time limit of its wrapper", self.warnings)
        self.variants(*times(INI=60, SIM=4000), "--wait=0", "--set=WRAPPERS.W.EXTEND_WALLCLOCK=1", status=1)
        self.assertIn("outlasted its WALLCLOCK of 01:00", self.warnings)

    def test_every_job_completes_once_and_after_its_parent_whatever_fails(self):
        for kind in ["vertical", "horizontal", "vertical-horizontal", "horizontal-vertical"]:
            self.configure(CHAIN, chunks=5, members="a b c", WRAPPERS=wrapper(kind, RETRIALS=40))
            (variant,) = self.variants(*self.uneven_pilot(), "--runs=30")
            self.assertEqual(variant["completed"], 30)
            for member in "abc":
                rows = [row for row in self.history() if f"_{member}_" in row["name"]]
                self.assertEqual([row["chunk"] for row in rows if row["status"] == "COMPLETED"], list("12345"))
                for earlier, later in pairwise(rows):
                    self.assertLessEqual(float(earlier["finish"]), float(later["start"]))

    def test_a_mixed_policy_lets_fewer_go_once_a_job_has_failed(self):
        self.configure(CHAIN, members="a b c", WRAPPERS=wrapper("horizontal", MIN_WRAPPED=3, RETRIALS=40))
        mixed, strict = self.variants(*self.uneven_pilot(), "--runs=30", "--set=WRAPPERS.W.POLICY=mixed,strict")
        self.assertEqual(mixed["completed"], 30)
        self.assertLess(strict["completed"], 15)

    def test_the_delay_before_a_retry_grows_as_written(self):
        for written, delay_s in [("20", lambda n: 20), ("+20", lambda n: 20 * n), ("*20", lambda n: 2 * 10**n)]:
            self.configure(CHAIN, chunks=8, CONFIG={"RETRIALS": 8, "DELAY_RETRY_TIME": written})
            self.variants(*self.uneven_pilot(), "--runs=1")
            most_failures = 0
            for _, attempts in groupby(self.history(), lambda row: row["name"]):
                for failures, (failed, retry) in enumerate(pairwise(attempts), 1):
                    self.assertEqual(float(retry["submit"]) - float(failed["finish"]), delay_s(failures))
                    most_failures = max(most_failures, failures)
            self.assertGreater(most_failures, 1)

    def test_a_delay_is_refused_where_a_retry_in_place_would_need_it(self):
        self.configure(CHAIN, chunks=3, CONFIG={"RETRIALS": 1, "DELAY_RETRY_TIME": 9}, WRAPPERS=wrapper("vertical"))
        self.assertEqual(self.pack_sizes(), [3])
        self.assertIn("DELAY_RETRY_TIME", self.refusal("forecast", "x", "--time=SIM=2h", "--wait=0"))


class Outliers(PackingTest):
    def longest_drawn_s(self, rows):
        lines = [f"x_20000101_m_{n}_SIM,0,0,{run_s},{cpus}" for n, (run_s, cpus) in enumerate(rows, 1)]
        self.write("pilot.csv", "\n".join(["name,submit,start,finish,ncpus", *lines]))
        self.configure({"SIM": chunk()}, chunks=200)
        self.variants("--history=pilot.csv", "--runs=1")
        return max(float(row["finish"]) - float(row["start"]) for row in self.history())

    def test_only_a_record_far_beyond_the_jobs_of_its_size_is_left_out(self):
        usual = [(run_s, 8) for run_s in range(100, 107)]
        self.assertEqual(self.longest_drawn_s([*usual, (300, 8), (320, 8), (9000, 8)]), 300)
        self.assertIn("(2 outliers in all)", self.warnings)
        # The longest is now the last job on 8 CPUs, scaled to one by the mean run times of the two sizes.
        self.assertAlmostEqual(self.longest_drawn_s([*usual, (800, 1), (810, 1)]), 106 * 805 / 103, places=2)
        self.assertNotIn("outlier", self.warnings)


class Sizes(PackingTest):
    def test_run_times_are_not_drawn_for_another_size(self):
        self.configure({"SIM": chunk(PROCESSORS=64)})
        options = ["--history", self.record([("1_SIM", 10, 3600, "")]), "--runs=1"]
        self.assert_close(self.medians(*options, "--set=JOBS.SIM.PROCESSORS=64"), Total_core_hours=64)
        options.append("--set=JOBS.SIM.PROCESSORS=128")
        self.assertIn("the history's SIM jobs had 64", self.refusal("forecast", "x", *options))
        self.assert_close(self.medians(*options, "--time=SIM=45m"), Total_core_hours=96)


if __name__ == "__main__":
    unittest.main()
