"""The rest of a running experiment, ranges, sizes and the choice. Every expected figure is plain arithmetic."""

import json
import math
import time
import unittest

import made_up
from test_forecast import DAY, ForecastTest, chunk, wrapper

SIM = {"SIM": chunk("SIM-1", PROCESSORS=1024, WALLCLOCK="05:00")}


class PlanningTest(ForecastTest):
    def log(self, *rows, name="log.csv"):
        """Each row has a job's name without its experiment and date, and then the other columns as far as needed."""
        lines = [f"x_20000101_{row}" + "," * (7 - row.count(",")) for row in rows]
        self.write(name, "\n".join(["name,submit,start,finish,status,ncpus,energy,wrapper", *lines]))
        return f"--history={name}"

    def pilot(self, *runs, cpus="", name="pilot.csv", energy=""):
        rows = [f"m_{index + 1}_SIM,0,0,{run},,{cpus},{energy}" for index, run in enumerate(runs)]
        return self.log(*rows, name=name)

    def forecast(self, *options, status=0):
        done = self.rackcast("forecast", "x", "--json", *options, status=status)
        self.warnings = done.stderr
        return json.loads(done.stdout)

    def variant(self, *options):
        return self.forecast(*options)["variants"][0]

    def assert_error(self, variant, error):
        spread = variant["metrics"]["CHSY"]
        self.assert_close(spread, low=spread["median"] * math.exp(-error), high=spread["median"] * math.exp(error))

    def assert_refused(self, status, cause, *options, conf="x"):
        done = self.rackcast("forecast", conf, *options, status=status)
        self.assertEqual(done.stdout, "")
        self.assertIn(cause, done.stderr)


class Remaining(PlanningTest):
    def steady(self, chunks=12):
        self.configure(SIM, chunks=12)
        return self.log(*(f"m_{n + 1}_SIM,{4600 * n},{4600 * n + 1000},{4600 * n + 4600}" for n in range(chunks)))

    def rest(self, *options):
        variant = self.variant("--remaining", *options)
        progress = variant["progress"]
        self.counts = [progress[f"jobs_{state}"] for state in ["done", "running", "left"]]
        self.progress = progress
        return {name: spread and spread["median"] for name, spread in variant["metrics"].items()}

    def test_five_done_one_running_and_six_left(self):
        figures = self.rest(self.steady(), "--as-of=25000")
        self.assertEqual(self.counts, [5, 1, 6])
        self.assert_close(figures, wall_days=30_200 / DAY, Billed_core_hours=24_200 * 1024 / 3600, SYPD=2)
        self.assert_close(figures, Total_core_hours=7 * 1024, Occupied_core_hours=24_200 * 1024 / 3600)
        self.assert_close(self.progress, spent_core_hours=19_000 * 1024 / 3600, SY_done=5 / 12, SY_left=7 / 12)
        finish = {"low": 25_000 + 30_200 * math.exp(-0.05), "median": 67_280, "high": 25_000 + 4.5 * 30_200}
        self.assert_close(self.progress["finish"], **finish)
        self.assert_close(self.progress["actual"], calendar_days=30_200 / DAY, Total_core_hours=7 * 1024)

    def test_people_get_dates(self):
        text = self.rackcast("forecast", "x", self.steady(), "--remaining", "--as-of=1970-01-01T06:56:40").stdout
        self.assertRegex(text, r"Finish +1970-01-01 18:41")

    def test_time_zero_is_the_latest_time_unless_it_is_given(self):
        history = self.steady(chunks=4)
        self.assert_close(self.rest(history), wall_days=8 * 4600 / DAY)
        self.assertEqual((self.progress["as_of"], self.progress["actual"]), (18_400, None))
        before = time.time()
        self.rest(history, "--as-of=now")
        self.assertTrue(before - 1 <= self.progress["as_of"] <= time.time())

    def test_nothing_is_left_of_a_finished_experiment(self):
        figures = self.rest(self.steady())
        self.assertEqual(self.counts, [12, 0, 0])
        self.assertEqual([figures[name] for name in ["calendar_days", "Occupied_core_hours", "SYPD"]], [0, 0, None])
        self.rackcast("forecast", "x", self.steady(), "--remaining", "--report=page.html", "-o", "out")

    def test_the_state_of_each_job(self):
        self.configure({"SIM": chunk(WALLCLOCK="01:00")}, chunks=7)
        history = self.log(
            "m_1_SIM,0,0,1000,COMPLETED",
            "m_2_SIM,8000,8000,,FAILED",
            "m_3_SIM,0,0,,RUNNING",  # For longer than its limit.
            "m_4_SIM,9000,9500,12000,FAILED",  # But at time 0 it had not failed yet.
            "m_5_SIM,9000,10500,11500,COMPLETED",  # Still in the queue.
            "m_6_SIM,0,0,1000,COMPLETED",
            "m_6_SIM,11000,11000,11100,FAILED",
            "m_7_SIM,0,0,700,FAILED",
        )
        figures = self.rest(history, "--as-of=10000")
        self.assertEqual(self.counts, [2, 1, 4])
        self.assert_close(figures, Billed_core_hours=4500 / 3600)
        self.assert_close(self.progress, spent_core_hours=(2000 + 500 + 700) / 3600)

    def test_a_job_without_a_record_is_done_if_a_descendant_is_and_needs_no_time(self):
        self.configure({"A": {}, "B": {"DEPENDENCIES": "A"}, "SIM": chunk("B SIM-1")}, chunks=2)
        self.assert_close(self.rest(self.log("m_1_SIM,0,50,150")), wall_days=150 / DAY)
        self.assertEqual(self.counts, [3, 0, 1])

    def test_a_running_job_draws_only_times_that_are_longer_than_it_has_run(self):
        self.configure({"SIM": chunk()}, chunks=3)
        history = self.log("m_1_SIM,0,0,100", "m_2_SIM,0,0,900", "m_3_SIM,1000,1000,,RUNNING")
        days = self.variant(history, "--remaining", "--as-of=1200")["metrics"]["wall_days"]
        self.assert_close(days, p05=700 / DAY, p95=700 / DAY)
        self.assertEqual(self.rest(history, "--as-of=2000")["wall_days"], 0)

    def test_a_running_job_that_outlasts_its_limit_is_tried_again(self):
        self.configure({"SIM": chunk(WALLCLOCK="00:10")})
        options = [self.log("m_1_SIM,0,0,,RUNNING"), "--remaining", "--as-of=100", "--time=SIM=700s", "--wait=0"]
        self.forecast(*options, status=1)
        self.assertIn("outlasted its WALLCLOCK of 00:10", self.warnings)
        longer = self.variant(*options, "--set=JOBS.SIM.WALLCLOCK=00:20", "--set=CONFIG.RETRIALS=1")
        self.assert_close(longer["metrics"]["wall_days"], median=(500 + 700) / DAY)

    def test_the_last_ten_jobs_are_drawn_and_other_histories_only_lend(self):
        self.configure({"SIM": chunk("SIM-1"), "END": {"DEPENDENCIES": "SIM"}}, chunks=16)
        early = [f"m_{n}_SIM,{1000 * n},{1000 * n + 90},{1000 * n + 290}" for n in range(1, 5)]
        late = [f"m_{n}_SIM,{1000 * n},{1000 * n + 10},{1000 * n + 110}" for n in range(5, 15)]
        other = self.log("m_1_SIM,0,70,220", "END,0,30,90", name="other.csv")
        days = self.variant(self.log(*early, *late), other, "--remaining")["metrics"]["wall_days"]
        self.assert_close(days, p05=310 / DAY, p95=310 / DAY)

    def test_running_jobs_count_under_the_job_limits_and_a_wrapper_counts_once(self):
        self.configure({"SIM": chunk()}, chunks=3, CONFIG={"TOTALJOBS": 2})
        for wrappers, end_s in [("ab", 600 + 1000), ("aa", 1000)]:
            history = self.log(*(f"m_{n + 1}_SIM,0,0,,RUNNING,,,{wrappers[n]}" for n in range(2)))
            self.assert_close(self.rest(history, "--as-of=400", "--time=SIM=1000s", "--wait=0"), wall_days=end_s / DAY)

    def test_the_rest_is_packed_into_wrappers(self):
        history = self.steady()
        self.configure(SIM, chunks=12, WRAPPERS=wrapper("vertical", MAX_WRAPPED=3))
        self.assert_close(self.rest(history, "--as-of=25000"), wall_days=(2600 + 2 * 1000 + 6 * 3600) / DAY)

    def test_set_does_not_change_what_was_spent(self):
        self.rest(self.steady(chunks=2), "--set=JOBS.SIM.PROCESSORS=2048", "--time=SIM=40m")
        self.assert_close(self.progress, spent_core_hours=2048)

    def test_an_experiment_folder_has_its_own_history(self):
        made_up.database(self.folder / "x/job_data_x.db")
        self.configure(SIM, chunks=5, members="fc0", DEFAULT={"EXPID": "a000", "HPCARCH": "hpc"})
        for conf in ["x", "x/conf"]:
            (variant,) = self.variants("--remaining", conf=conf)
            self.assert_close(variant["metrics"]["wall_days"], median=2 * 3700 / DAY)

    def test_bad_input(self):
        history = self.steady()
        self.assert_refused(2, "--as-of needs --remaining", history, "--as-of=5")
        self.assert_refused(2, '--as-of is "soon"', history, "--remaining", "--as-of=soon")
        self.assert_refused(2, '--as-of is "03/04/2025"', history, "--remaining", "--as-of=03/04/2025")
        self.assert_refused(2, "--machine", history, "--remaining", "--machine=m.json")
        self.assert_refused(2, "--years", history, "--remaining", "--years=3")
        self.assert_refused(2, "--run", history, history, "--run=1")
        self.assert_refused(1, "--remaining", "--remaining")
        self.assert_refused(1, "--remaining needs a --history", "--remaining", conf="x/conf/main.yml")
        self.assert_refused(1, "log.csv: has no job of the workflow", history, "--remaining", "--as-of=-1")
        self.assert_refused(1, "log.csv: has no job of the workflow", history, "--remaining", "--set=DEFAULT.EXPID=y")
        self.assert_refused(1, "--set gives the length", history, "--remaining", "--set=EXPERIMENT.CHUNKSIZE=2")


class Ranges(PlanningTest):
    def test_three_pilots(self):
        self.configure(SIM)
        variant = self.variant(self.pilot(3400, 3600, 3800))
        self.assertEqual(
            [round(variant["metrics"]["CHSY"][rank]) for rank in ["low", "median", "high"]], [11_403, 12_288, 13_242]
        )
        ranged = {name for name, spread in variant["metrics"].items() if spread and spread["high"]}
        costs = {"Total_core_hours", "Billed_core_hours", "Occupied_core_hours"}
        self.assertEqual(ranged, {"SYPD", "CHSY", "calendar_days"} | costs)
        text = self.rackcast("forecast", "x", "--history=pilot.csv").stdout
        self.assertIn("11,403 to 13,242", text)
        self.assertIn("nine of ten back-tests", text)

    def test_one_or_two_jobs_tell_nothing_of_their_variation(self):
        self.configure(SIM)
        self.assert_error(self.variant(self.pilot(3600, 3600)), math.hypot(0.05, 0.1))

    def test_a_given_time_has_no_error_but_the_calendar_has(self):
        self.configure(SIM)
        options = ["--time=SIM=3h", "--wait=21h"]
        figures = self.variant(*options)["metrics"]
        self.assertEqual((figures["CHSY"]["low"], figures["CHSY"]["high"]), (None, None))
        self.assert_close(figures["calendar_days"], low=1, median=1.4, high=4.5)
        self.assert_close(self.variant(*options, "--calendar-factor=2")["metrics"]["calendar_days"], median=2, high=4.5)
        self.assert_close(self.variant(*options, "--calendar-factor=6")["metrics"]["calendar_days"], median=6, high=6)
        self.assertIn("are 2.5 times", self.rackcast("forecast", "x", *options, "--calendar-factor=2.5").stdout)

    def test_occupied_cores(self):
        for keys, cores in [
            ({"PROCESSORS": 4, "THREADS": 3}, 12),
            ({"PROCESSORS": 7, "THREADS": 3}, 32),
            ({"PROCESSORS": 2, "EXCLUSIVE": True}, 16),
            ({"PROCESSORS": 4, "TASKS": 1, "THREADS": 2}, 64),
            ({"PROCESSORS": [1, 10], "THREADS": [2, 4]}, 2 + 48),
            ({"PROCESSORS": 4, "THREADS": "%UNSET.KEY%"}, None),
        ]:
            self.configure({"SIM": chunk(**keys)}, platform={"PROCESSORS_PER_NODE": 16})
            self.assertEqual(self.medians("--time=SIM=1h", "--wait=0")["Occupied_core_hours"], cores, keys)

    def test_recorded_cpus_that_do_not_match_get_a_warning(self):
        self.configure(SIM)
        for cpus, warning in [(2048, "recorded 2,048 CPUs where Occupied_core_hours"), (512, "recorded 512 CPUs, but")]:
            self.variant(self.pilot(3600, cpus=cpus))
            self.assertIn(warning, self.warnings)
        self.variant(self.pilot(3600, cpus=1100))
        self.assertEqual(self.warnings, "")


class Sizes(PlanningTest):
    def setUp(self):
        super().setUp()
        self.configure(SIM)
        self.pilots = [self.pilot(7200, cpus=512, name="a.csv"), self.pilot(4000, cpus=1024, name="b.csv")]

    def run_s(self, *options):
        return [DAY / 12 / variant["metrics"]["SYPD"]["median"] for variant in self.forecast(*options)["variants"]]

    def assert_run_s(self, options, *expected):
        self.assertEqual([round(seconds, 2) for seconds in self.run_s(*options)], list(expected))

    def test_three_months_between_two_pilots(self):
        options = ["--startup=400s", "--set=JOBS.SIM.PROCESSORS=768", "--set=EXPERIMENT.CHUNKSIZE=3"]
        variant = self.variant(*self.pilots, *options)
        self.assertEqual((variant["cores"], self.warnings), (768, ""))
        self.assert_close(variant["metrics"]["SYPD"], p05=1.5, p95=1.5)
        self.assert_close(variant["metrics"]["CHSY"], median=12_288)
        self.assert_error(variant, math.sqrt(0.05**2 + 0.1**2 + 0.0225 * math.log(1024 / 768)))

    def test_the_line_goes_on_past_the_pilots_with_a_warning_and_far_out_has_no_range(self):
        options = [*self.pilots, "--startup=400s", "--set=JOBS.SIM.PROCESSORS=2048,4096,256"]
        self.assert_run_s(options, 400 + 24_000 / 12, 400 + 14_400 / 12, 400 + 158_400 / 12)
        self.assertIn("from 512 to 1,024 cores, and is extrapolated to 2,048", self.warnings)
        ranges = [variant["metrics"]["SYPD"]["low"] is not None for variant in self.forecast(*options)["variants"]]
        self.assertEqual(ranges, [True, False, True])

    def test_beyond_its_ends_a_curve_is_neither_better_than_perfect_nor_worse_than_flat(self):
        options = ["--scaling=s.csv", "--wait=0", "--set=JOBS.SIM.PROCESSORS=50,400"]
        self.write("s.csv", "cores,SYPD\n100,1\n200,4\n")
        self.assert_run_s(options, 14_400, 900)
        self.write("s.csv", "cores,SYPD\n100,4\n200,2\n")
        self.assert_run_s(options, 1800, 3600)

    def test_a_table_alone_gives_the_time(self):
        self.write("s.csv", "Run;NPROC;sypd\na;512;1\nb;1024;1,5\nc;1024;3\n")
        options = ["--scaling=s.csv", "--wait=0", "--time=*=1s", "--startup=1m"]
        self.assert_run_s(options, 60 + 3600)
        self.assert_error(self.variant(*options), 0.05)

    def test_a_table_scales_the_jobs_of_a_pilot(self):
        self.write("s.csv", "cores,SYPD\n512,5\n1024,10\n")
        for size in ["--set=JOBS.SIM.PROCESSORS=512", "--processors=512"]:
            self.assert_run_s([self.pilots[1], "--scaling=s.csv", size], 8000)
            self.assertEqual(self.warnings, "")

    def test_a_history_with_a_configuration_has_its_size_from_there(self):
        for name, size, finish in [("a", 512, "020000"), ("b", 1024, "010640")]:
            self.configure({"SIM": chunk(PROCESSORS=size)})
            (self.folder / "x").rename(self.folder / name)
            self.write(
                f"{name}/tmp/x_20000101_m_1_SIM_TOTAL_STATS", f"{'20200101000000 ' * 2}20200101{finish} COMPLETED"
            )
        self.configure({"SIM": chunk(PROCESSORS=768)})
        self.assert_run_s(["--history=a", "--history=b"], 5066.67)

    def test_recorded_cpus_include_threads(self):
        self.configure({"SIM": chunk(PROCESSORS=128, THREADS=4)})
        self.assert_run_s([*self.pilots, "--set=JOBS.SIM.PROCESSORS=128,256"], 7200, 4000)

    def test_one_size_does_not_give_the_time_of_another(self):
        self.assert_refused(1, "one size does not tell", self.pilots[1], "--set=JOBS.SIM.PROCESSORS=2048")
        self.assert_refused(1, "--processors replaces JOBS.SIM.PROCESSORS", self.pilots[1], "--processors=2048")
        self.assert_run_s([self.pilots[1], "--processors=1024"], 4000)
        self.configure({"SIM": chunk()})
        self.assert_close(self.medians(self.pilots[1], "--processors=900"), Total_core_hours=1000)

    def test_a_given_time_keeps_its_startup_when_the_chunk_grows(self):
        self.assert_run_s(["--time=SIM=1000s", "--wait=0", "--startup=400s", "--set=EXPERIMENT.CHUNKSIZE=4"], 2800 / 4)

    def test_energy_follows_cores_and_time(self):
        pilot = self.pilot(1000, energy=1024 * 1000 * 5)
        figures = self.medians(pilot, "--set=JOBS.SIM.PROCESSORS=100", "--time=SIM=3000s")
        self.assert_close(figures, Total_energy=100 * 3000 * 5)

    def test_years_set_the_number_of_chunks(self):
        options = ["--time=SIM=1m", "--wait=0", "--set=EXPERIMENT.CHUNKSIZE=1,5,12"]
        for years, chunks in [(0.25, [3, 1, 1]), (2.5, [30, 6, 3])]:
            variants = self.forecast(*options, f"--years={years}", "--set=EXPERIMENT.CHUNKINI=7")["variants"]
            self.assertEqual([variant["chunks"] for variant in variants], chunks)
        self.assert_close(variants[2]["metrics"]["wall_days"], median=3 * 720 / DAY)

    def test_a_fitted_wallclock(self):
        options = [self.pilot(3000, 3510), "--fit-wallclock", "--set=EXPERIMENT.CHUNKSIZE=1,10,45"]
        self.assertEqual(
            [variant["wallclock_s"] // 60 for variant in self.forecast(*options)["variants"]], [71, 702, 2880]
        )
        self.assertEqual(self.variant(options[0])["wallclock_s"], 5 * 3600)

    def test_a_fitted_wallclock_lets_a_wrapper_hold_more(self):
        self.configure(SIM, chunks=8, platform={"MAX_WALLCLOCK": "05:00"}, WRAPPERS=wrapper("vertical"))
        figures = self.medians("--time=SIM=1h", "--wait=2h", "--fit-wallclock")
        self.assert_close(figures, wall_days=(8 + 2 * 2) / 24)
        self.assertEqual(self.warnings, "")

    def test_bad_input(self):
        for option in ["--years=0", "--deadline=0", "--budget=-1", "--calendar-factor=0", "--startup=5"]:
            self.assert_refused(2, option.partition("=")[0], *self.pilots, option)
        self.assert_refused(1, "--startup is 4000 s", *self.pilots, "--startup=4000s")
        self.assert_refused(1, "--startup is 60 s", "--time=SIM=1m", "--wait=0", "--startup=1m")
        self.assert_refused(1, "--years and --set", *self.pilots, "--years=1", "--set=experiment.numchunks=3")
        wallclocks = "--set=JOBS.SIM.WALLCLOCK=03:00,04:00"
        self.assert_refused(1, "--fit-wallclock and --set", *self.pilots, "--fit-wallclock", wallclocks)
        self.assert_refused(1, "--years is 1e+300", *self.pilots, "--years=1e300")
        self.assert_refused(1, "c.csv: the job", *self.pilots, self.pilot(5000, name="c.csv"))
        for table, cause in [
            ("cores,SYPD\n8,1\n8,2\n", "s.csv: has 1 size"),
            ("cores,speed\n8,1\n16,2\n", "SYPD"),
            ("cores,SYPD\n8,1\n16,0\n", "s.csv:3"),
            ("cores,SYPD\n8,\n16,2\n", "s.csv:2"),
            ("cores,SYPD\n-8,1\n16,2\n", "s.csv:2"),
        ]:
            self.write("s.csv", table)
            self.assert_refused(1, cause, "--scaling=s.csv", "--wait=0")


class Choice(PlanningTest):
    def choice(self, *options, status=0):
        """A year takes 1, 1/1.8 and 1/3 days, and costs 2,400, 2,667 and 3,200 core-hours."""
        self.configure(SIM, chunks=12)
        self.write("s.csv", "cores,SYPD\n100,1\n200,1.8\n400,3\n")
        found = self.forecast("--scaling=s.csv", "--set=JOBS.SIM.PROCESSORS=400,200,100", *options, status=status)
        return [variant["fits"] for variant in found["variants"]], found["best"]

    def test_the_cheapest_variant_within_the_limits(self):
        self.assertEqual(self.choice("--wait=0"), ([None] * 3, None))
        self.assertEqual(self.choice("--wait=0", "--deadline=1.4d"), ([True] * 3, 2))
        self.assertEqual(self.choice("--wait=0", "--deadline=1d"), ([True, True, False], 1))
        self.assertEqual(self.choice("--wait=0", "--budget=2700"), ([False, False, True], 2))

    def test_none_fits(self):
        self.assertEqual(self.choice("--wait=0", "--deadline=1d", "--budget=2700", status=1), ([False] * 3, None))
        self.assertIn("no variant fits --deadline and --budget", self.warnings)

    def test_a_variant_whose_runs_fail_does_not_fit(self):
        options = ["--wait=0", "--budget=1e9", "--set=JOBS.SIM.WALLCLOCK=01:30"]
        self.assertEqual(self.choice(*options), ([True, True, False], 1))

    def test_of_equal_costs_the_first_of_the_fastest_wins(self):
        wrappers = ["--set=WRAPPERS.W.JOBS_IN_WRAPPER=SIM", "--set=WRAPPERS.W.TYPE=none,vertical,vertical"]
        self.assertEqual(self.choice("--wait=1h", "--budget=1e9", *wrappers)[1], 7)


if __name__ == "__main__":
    unittest.main()
