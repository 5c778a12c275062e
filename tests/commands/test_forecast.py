"""`rackcast forecast`: every expected time here is worked out by hand or by plain arithmetic."""

import csv
import json
import unittest

from harness import CommandTest

DAY = 86_400


def chunk(dependencies=None, **keys):
    return {"RUNNING": "chunk", "DEPENDENCIES": dependencies, **keys}


def wrapper(kind, sections="SIM", **keys):
    return {"W": {"TYPE": kind, "JOBS_IN_WRAPPER": sections, **keys}}


def times(**seconds):
    return [f"--time={section}={value}s" for section, value in seconds.items()]


CLIMATE_RUN = {
    "INI": {"RUNNING": "member"},
    "SIM": chunk("INI SIM-1", WALLCLOCK="02:00", PROCESSORS=96),
    "POST": chunk("SIM"),
    "TRANSFER": {"DEPENDENCIES": "POST"},
}
CLIMATE_TIMES = [*times(INI=60, SIM=3600, POST=600, TRANSFER=300), "--wait=1000s"]
CHAIN = {"SIM": chunk("SIM-1", WALLCLOCK="01:00")}


class ForecastTest(CommandTest):
    def configure(self, jobs, chunks=1, members="m", platform=None, **top):
        experiment = {"DATELIST": "20000101", "MEMBERS": members, "NUMCHUNKS": chunks, "CHUNKSIZEUNIT": "month"}
        platforms = {"HPC": {"TYPE": "slurm", "MAX_WALLCLOCK": "48:00", **(platform or {})}, "LOGIN": {"TYPE": "ps"}}
        content = {"DEFAULT": {"EXPID": "x", "HPCARCH": "hpc"}, "EXPERIMENT": experiment, "PLATFORMS": platforms}
        self.write("x/conf/main.yml", content | {"JOBS": jobs} | top)

    def variants(self, *options, conf="x", status=0):
        done = self.rackcast("forecast", conf, "--json", "-o", "out", *options, status=status)
        self.warnings = done.stderr
        return json.loads(done.stdout)["variants"]

    def medians(self, *options, **keys):
        (variant,) = self.variants(*options, **keys)
        return {name: spread and spread["median"] for name, spread in variant["metrics"].items()}

    def history(self, variant=0):
        with open(self.folder / f"out/{variant}/history.csv") as file:
            return list(csv.DictReader(file))

    def played(self, *options):
        """The submit, start and finish of each job's last attempt."""
        self.variants(*options)
        return {
            row["name"].removeprefix("x_").removeprefix("20000101_").removeprefix("m_"): tuple(
                float(row[column]) for column in ["submit", "start", "finish"]
            )
            for row in self.history()
        }

    def submits(self, *options):
        return {name: submit for name, (submit, _, _) in self.played(*options).items()}

    def record(self, rows):
        """A history of (name, wait, run time, joules)."""
        lines = [f"x_20000101_m_{name},0,{wait},{wait + run},{energy}" for name, wait, run, energy in rows]
        return self.write("pilot.csv", "\n".join(["name,submit,start,finish,energy", *lines]))

    def assert_close(self, figures, **expected):
        for name, value in expected.items():
            self.assertAlmostEqual(figures[name] / value, 1, places=9, msg=f"{name} is {figures[name]}, not {value}")

    def assert_metrics_agree(self, forecast, *options):
        done = self.rackcast("metrics", "out/0/history.csv", "--json", "--chunk-size=1", "--chunk-unit=month", *options)
        measured = json.loads(done.stdout)
        shared = forecast.keys() & measured.keys()
        self.assertEqual(len(shared), 8)
        self.assertEqual(
            {key for key in shared if measured[key] is None}, {key for key in shared if forecast[key] is None}
        )
        self.assert_close(measured, **{key: forecast[key] for key in shared if forecast[key] is not None})


class WorkedExample(ForecastTest):
    def test_without_a_wrapper(self):
        self.configure(CLIMATE_RUN, chunks=12)
        figures = self.medians(*CLIMATE_TIMES)
        self.assert_close(figures, SYPD=2, ASYPD=DAY / 56_800, RSYPD=DAY / 57_100, wall_days=59_160 / DAY)
        self.assert_close(figures, CHSY=96 * 12, Billed_core_hours=96 * 12 + (60 + 12 * 600 + 300) / 3600)
        self.assertIsNone(figures["JPSY"])
        self.assert_metrics_agree(figures)

    def test_with_a_vertical_wrapper_of_four(self):
        self.configure(CLIMATE_RUN, chunks=12, WRAPPERS=wrapper("vertical", MAX_WRAPPED=4))
        figures = self.medians(*CLIMATE_TIMES)
        self.assert_close(figures, SYPD=2, ASYPD=DAY / 47_800, RSYPD=DAY / 48_100, wall_days=50_160 / DAY)
        self.assert_metrics_agree(figures)
        self.assertEqual(self.played(*CLIMATE_TIMES)["12_SIM"], (31_860, 43_660, 47_260))

    def test_variants_stand_side_by_side_with_the_last_key_changing_fastest(self):
        self.configure(CLIMATE_RUN, chunks=12, WRAPPERS=wrapper("vertical"))
        options = [*CLIMATE_TIMES, "--set=WRAPPERS.W.TYPE=none,vertical", "--set=wrappers.w.max_wrapped=4,12"]
        variants = self.variants(*options)
        self.assertEqual(variants[1]["set"], {"WRAPPERS.W.TYPE": "none", "wrappers.w.max_wrapped": "12"})
        self.assertEqual([(variant["runs"], variant["completed"]) for variant in variants], [(1, 1)] * 4)
        ends = [round(variant["metrics"]["wall_days"]["p95"] * DAY) for variant in variants]
        self.assertEqual(ends, [59_160, 59_160, 50_160, 48_160])
        self.assertEqual(self.history(3)[-1]["finish"], "48160")
        self.assertRegex(self.rackcast("forecast", "x", *options).stdout, r"ASYPD +1.521 +1.521 +1.808 +1.886")


class WrittenHistory(ForecastTest):
    def test_members_that_are_numbers_are_not_read_back_as_chunks(self):
        self.configure(CLIMATE_RUN, chunks=3, members="1 2")
        figures = self.medians(*CLIMATE_TIMES)
        self.assert_close(figures, SYPD=2)
        self.assert_metrics_agree(figures)

    def test_a_wrapped_job_of_no_length_hides_no_wait(self):
        self.configure({"SIM": chunk(), "POST": chunk()}, WRAPPERS=wrapper("horizontal", "SIM POST"))
        figures = self.medians(*times(SIM=100, POST=0), "--wait=50s")
        self.assert_close(figures, ASYPD=DAY / 12 / (150 + 50.001))
        self.assert_metrics_agree(figures)

    def test_it_never_replaces_the_history_that_is_read(self):
        self.configure(CLIMATE_RUN, chunks=2)
        self.variants(*CLIMATE_TIMES)
        before = self.history()
        options = ["forecast", "x", "--history=out/0/history.csv", "--time=SIM=1s", "--runs=1", "-o"]
        self.assertIn("would replace it", self.refusal(*options, "x/../out"))
        self.rackcast(*options, "other")
        self.assertEqual(self.history(), before)


class Rounds(ForecastTest):
    def test_a_job_is_submitted_in_the_first_round_at_which_it_is_ready(self):
        self.configure(CHAIN, chunks=3, CONFIG={"SAFETYSLEEPTIME": 30})
        self.assertEqual(self.submits(*times(SIM=55), "--wait=5s"), {"1_SIM": 0, "2_SIM": 60, "3_SIM": 120})
        self.assertEqual(self.submits(*times(SIM=56), "--wait=5s"), {"1_SIM": 0, "2_SIM": 90, "3_SIM": 180})

    def test_later_sections_go_first_within_the_total_limit(self):
        self.configure({"A": chunk(), "B": chunk()}, chunks=2, CONFIG={"TOTALJOBS": 9}, platform={"TOTAL_JOBS": 3})
        self.assertEqual(self.submits("--time=*=90s", "--wait=10s"), {"1_B": 0, "2_B": 0, "1_A": 0, "2_A": 100})

    def test_the_waiting_limit_counts_queued_jobs_alone(self):
        self.configure({"A": chunk()}, chunks=3, CONFIG={"MAXWAITINGJOBS": 1})
        self.assertEqual(self.submits("--time=*=1h", "--wait=15s"), {"1_A": 0, "2_A": 20, "3_A": 40})

    def test_a_sections_own_limit_is_compared_with_the_whole_platform(self):
        self.configure({"A": {"TOTALJOBS": 1}, "B": {}, "C": {"PLATFORM": "login", "TOTALJOBS": 1}})
        played = self.played("--time=*=90s", "--wait=10s")
        self.assertEqual(played, {"B": (0, 10, 100), "C": (0, 0, 90), "A": (100, 110, 200)})

    def test_a_child_may_wait_only_for_its_parents_start(self):
        self.configure(
            {
                "A": {},
                "B": {"DEPENDENCIES": {"A": {"STATUS": "RUNNING"}}},
                "C": {"DEPENDENCIES": {"A": {"STATUS": "FAILED"}}},
            }
        )
        self.assertEqual(self.submits("--time=*=100s", "--wait=15s"), {"A": 0, "B": 20, "C": 120})


class Wrappers(ForecastTest):
    options = ("--time=*=100s", "--wait=10s")

    def test_a_vertical_pack_stops_before_the_platforms_longest_job(self):
        self.configure(CHAIN, chunks=5, platform={"MAX_WALLCLOCK": "02:59"}, WRAPPERS=wrapper("vertical"))
        self.assertEqual(list(self.submits(*self.options).values()), [0, 0, 210, 210, 420])

    def test_a_vertical_pack_takes_several_sections_and_leaves_what_waits_for_others(self):
        jobs = {"DA": chunk("SIM", WALLCLOCK="01:00"), "SIM": chunk("DA-1 CLEAN-2", WALLCLOCK="01:00")}
        jobs["CLEAN"] = chunk("DA", PLATFORM="login")
        self.configure(jobs, chunks=3, WRAPPERS=wrapper("vertical", "SIM&DA"))
        played = self.played(*self.options)
        self.assertEqual(
            [played[job][:2] for job in ["1_SIM", "1_DA", "2_SIM", "2_DA"]], [(0, 10), (0, 110), (0, 210), (0, 310)]
        )
        self.assertEqual([played[job][0] for job in ["1_CLEAN", "3_SIM", "3_DA"]], [210, 410, 410])

    def test_a_horizontal_wrapper_makes_one_pack_a_round_within_its_processors(self):
        jobs = {"SIM": chunk(PROCESSORS=4)}
        self.configure(jobs, members="a b c d e", platform={"MAX_PROCESSORS": 9}, WRAPPERS=wrapper("horizontal"))
        self.assertEqual(list(self.submits(*self.options).values()), [0, 0, 10, 10, 20])
        self.assertEqual([row["wrapper"] for row in self.history()], ["1", "1", "2", "2", ""])
        self.assert_metrics_agree(self.medians(*self.options))

    def test_a_lone_job_is_held_until_another_joins_it(self):
        jobs = {"SIM": chunk("SIM-1"), "POST": chunk("SIM")}
        self.configure(jobs, chunks=3, WRAPPERS=wrapper("horizontal", "POST"))
        submits = self.submits(*self.options)
        self.assertEqual([submits[f"{n}_POST"] for n in (1, 2, 3)], [220, 220, 330])
        submits = self.submits(*self.options, "--set=WRAPPERS.MIN_WRAPPED=1")
        self.assertEqual([submits[f"{n}_POST"] for n in (1, 2, 3)], [110, 220, 330])

    def test_held_jobs_go_singly_when_nothing_else_is_left(self):
        self.configure(CHAIN | {"OTHER": {}}, members="a b", WRAPPERS=wrapper("vertical"))
        self.assertEqual(self.submits(*self.options), {"OTHER": 0, "a_1_SIM": 110, "b_1_SIM": 110})

    def test_a_lone_job_goes_at_once_if_the_rest_wait_for_it(self):
        jobs = {"SIM": chunk("STEP-1", WALLCLOCK="01:00"), "STEP": chunk("SIM"), "OTHER": {}}
        self.configure(jobs, chunks=2, WRAPPERS=wrapper("vertical"))
        submits = self.submits(*self.options, "--time=OTHER=1h")
        self.assertEqual([submits["1_SIM"], submits["2_SIM"]], [0, 220])


class Failures(ForecastTest):
    def test_a_job_that_always_outlasts_its_limit_is_named(self):
        self.configure(CHAIN, chunks=2, CONFIG={"RETRIALS": 2})
        self.assertEqual(self.variants("--time=SIM=1h", "--wait=0")[0]["completed"], 1)
        (variant,) = self.variants("--time=SIM=61m", "--wait=0", status=1)
        self.assertEqual((variant["completed"], set(variant["metrics"].values())), (0, {None}))
        self.assertIn("x_20000101_m_1_SIM outlasted its WALLCLOCK of 01:00", self.warnings)
        self.assertFalse((self.folder / "out/0/history.csv").exists())

    def test_one_variant_that_completes_is_a_success(self):
        self.configure(CHAIN)
        variants = self.variants("--time=SIM=90m", "--wait=0", "--set=JOBS.SIM.WALLCLOCK=01:00,02:00")
        self.assertEqual([variant["completed"] for variant in variants], [0, 1])

    def test_a_failure_in_a_wrapper_is_billed_and_tried_again(self):
        self.configure(CHAIN, chunks=12, CONFIG={"RETRIALS": 50}, WRAPPERS=wrapper("vertical"))
        pilot = self.record([("1_SIM", 10, 1800, ""), ("2_SIM", 10, 4000, "")])
        figures = self.medians("--history", pilot, "--runs=1")
        rows = self.history()
        failures = [index for index, row in enumerate(rows) if row["status"] == "FAILED"]
        self.assertTrue(failures)
        for index in failures:
            failed, retried = rows[index : index + 2]
            self.assertEqual(float(failed["finish"]) - float(failed["start"]), 3600)
            self.assertEqual((retried["name"], retried["submit"]), (failed["name"], failed["finish"]))
        self.assert_close(figures, SYPD=4, Total_core_hours=6, Billed_core_hours=6 + len(failures))
        self.assert_metrics_agree(figures)


class Draws(ForecastTest):
    def setUp(self):
        super().setUp()
        self.pilot = self.record([("1_SIM", 100, 1000, 3000), ("2_SIM", 300, 2000, 9000), ("1_POST", 700, 50, "")])

    def test_figures_span_the_recorded_times_and_energy_follows_the_mean_power(self):
        self.configure(CHAIN, platform={"CF": 360_000, "PUE": 1.5})
        (variant,) = self.variants("--history", self.pilot)
        spreads = variant["metrics"]
        self.assertEqual((variant["runs"], variant["completed"]), (200, 200))
        self.assert_close(spreads["wall_days"], p05=1100 / DAY, p95=2300 / DAY)
        self.assert_close(spreads["Total_energy"], p05=4000, p95=8000)
        self.assert_close(spreads["Total_footprint"], p05=0.6, p95=1.2)

    def test_given_times_win_and_a_new_section_waits_as_any_other(self):
        self.configure({"SIM": chunk(), "POST": chunk("SIM"), "NEW": {"DEPENDENCIES": "POST"}})
        played = self.played("--history", self.pilot, "--time=sim=7s", "--time=*=9s")
        self.assertEqual([finish - start for _, start, finish in played.values()], [7, 50, 9])
        self.assertEqual(played["1_POST"][1] - played["1_POST"][0], 700)
        self.assertIn(played["NEW"][1] - played["NEW"][0], [100, 300, 700])

    def test_a_job_that_followed_another_in_a_wrapper_gives_no_wait(self):
        self.configure(CHAIN)
        self.write("pilot.csv", "name,submit,start,finish,wrapper\nx_1_SIM,0,500,600,w\nx_2_SIM,0,600,700,w\n")
        self.assert_close(self.variants("--history=pilot.csv")[0]["metrics"]["wall_days"], p05=600 / DAY, p95=600 / DAY)

    def test_run_times_scale_with_the_simulated_time(self):
        self.configure({"SIM": chunk(), "ONCE": {}})
        for option, expected in [("EXPERIMENT.CHUNKSIZE=3", 300), ("JOBS.SIM.SPLITS=4", 25)]:
            played = self.played("--time=*=100s", "--wait=0", "--set", option)
            self.assertEqual({finish for _, _, finish in played.values()}, {100, expected})
        self.write("x/tmp/x_20000101_m_1_SIM_TOTAL_STATS", "20200101000000 20200101000000 20200101000140 COMPLETED")
        played = self.played("--history=x", "--time=ONCE=1s", "--set=EXPERIMENT.CHUNKSIZEUNIT=year")
        self.assertEqual(played["1_SIM"], (0, 0, 1200))

    def test_run_times_scale_also_where_the_files_alone_give_no_such_job(self):
        options = ["--time=*=100s", "--wait=0", "--set=EXPERIMENT.CHUNKSIZE=3", "--set=EXPERIMENT.NUMCHUNKS=2"]
        for chunks in [None, 1]:
            self.configure({"SIM": chunk(DELAY=1), "ONCE": {}}, chunks=chunks)
            self.assertEqual(self.played(*options)["2_SIM"], (0, 0, 300))

    def test_a_history_that_gives_doubtful_times_gets_a_warning(self):
        self.configure(CHAIN)
        self.variants("--history", self.pilot, "--time=*=1m", "--runs=1")
        self.assertEqual(self.warnings, "")
        self.variants("--history", self.record([("1_MODEL", 5, 9, "")]), "--time=*=1m", "--runs=1")
        self.assertIn("no SIM job of the history counts", self.warnings)
        absurd = self.record([("1_SIM", 1_700_000_000, 9, "")])
        self.assertIn("queued for 54 years", self.refusal("forecast", "x", "--history", absurd))

    def test_the_seed_decides_the_result_and_the_threads_do_not(self):
        self.configure(CLIMATE_RUN, chunks=6, members="a b", WRAPPERS=wrapper("vertical", MAX_WRAPPED=4))
        options = ["--history", self.pilot, "--time=*=1m", "--runs=15"]
        alone = self.variants(*options, "-p1"), self.history()
        self.assertEqual((self.variants(*options, "-p4"), self.history()), alone)
        self.assertAlmostEqual(float(alone[1][-1]["finish"]) / DAY, alone[0][0]["metrics"]["wall_days"]["median"])
        self.assertNotEqual(self.variants(*options, "--seed=1"), alone[0])
        plain, wrapped = self.variants(*options, "--set=WRAPPERS.W.TYPE=none,vertical")
        self.assertEqual(plain["metrics"]["Total_core_hours"], wrapped["metrics"]["Total_core_hours"])
        self.assert_metrics_agree(
            self.medians(*options[:-1], "--runs=1", "--cf=2e5", "--pue=1.2"), "--cf=2e5", "--pue=1.2"
        )


class BadInput(ForecastTest):
    def test_sections_without_a_time_or_a_wait_are_listed(self):
        self.configure(CLIMATE_RUN)
        message = self.refusal("forecast", "x", "--time=SIM=1h")
        self.assertIn("no run time is known for INI, POST, TRANSFER", message)
        self.assertIn("no queue wait is known for INI, SIM, POST, TRANSFER", message)

    def test_unsupported_and_wrong_values_are_refused_by_name(self):
        self.configure(CLIMATE_RUN, WRAPPERS=wrapper("vertical"))
        for option in [
            "WRAPPERS.W.TYPE=diagonal",
            "WRAPPERS.POLICY=lax",
            "WRAPPERS.W.MIN_WRAPPED_V=-3",
            "CONFIG.DELAY_RETRY_TIME=/11",
            "CONFIG.TOTALJOBS=0",
            "JOBS.SIM.WALLCLOCK=2h",
            "JOBS.SIM.PROCESSORS=%CURRENT_SIZE%",
        ]:
            key, value = option.split("=")
            self.assertIn(f'{key} is "{value}"', self.refusal("forecast", "x", *CLIMATE_TIMES, "--set", option))

    def test_an_unknown_node_size_leaves_the_other_figures(self):
        self.configure({"SIM": chunk(PROCESSORS=100, TASKS=48)})
        figures = self.medians("--time=SIM=1h", "--wait=0", status=1)
        self.assertIn("MISSING PROCESSORS_PER_NODE", self.warnings)
        self.assertEqual((figures["SYPD"], figures["CHSY"], figures["Billed_core_hours"]), (2, None, None))
        self.assertEqual(
            self.medians("--time=SIM=1h", "--wait=0", "--processors-per-node=48")["Billed_core_hours"], 144
        )

    def test_an_option_without_the_expected_effect_gets_a_warning(self):
        self.configure({"SIM": chunk(SPLITS="%RUN.PARTS%")}, RUN={"PARTS": 1})
        for option, warning in [
            ("--time=ARCHIVE=1h", "which is no section"),
            ("--set=JOBS.SIM.PROCESSORS=8", "do not follow PROCESSORS"),
            ("--set=JOBS.SIM.WALLCLOCK=48:01", "PLATFORMS.HPC.MAX_WALLCLOCK is 48:00"),
            ("--set=WRAPPERS.W={TYPE: vertical, JOBS_IN_WRAPPER: SMI}", "no section; did you mean SIM?"),
        ]:
            self.variants("--time=*=1h", "--wait=0", option)
            self.assertIn(warning, self.warnings)

    def test_sections_that_occupy_more_than_is_billed_are_named(self):
        jobs = {
            "SIM": chunk(PROCESSORS=4, TASKS=2, THREADS=4, PROCESSORS_PER_NODE=8, EXCLUSIVE=True),
            "A": {"PROCESSORS": 4, "THREADS": 2},
            "B": {"PROCESSORS": 2, "THREADS": 3},
            "C": {"EXCLUSIVE": True, "PROCESSORS_PER_NODE": 8},
            "D": {"THREADS": 2, "PLATFORM": "login"},
            "E": {"THREADS": "%CURRENT_THREADS%"},
        }
        self.configure(jobs)
        self.assertEqual(self.medians("--time=*=1h", "--wait=0")["Billed_core_hours"], 16 + 4 + 2 + 1 + 1)
        self.assertIn("the jobs of A, B, C occupy more cores", self.warnings)
        self.assertIn("take Occupied_core_hours", self.warnings)

    def test_wrong_command_lines(self):
        self.configure(CHAIN)
        for options in [
            "--wait=10",
            "--wait=-1s",
            "--wait=1e9d",
            "--time=SIM",
            "--set=A",
            "--history=",
            "--start=1h",
            "--runs=100001",
        ]:
            self.rackcast("forecast", "x", options, status=2)
        many = ",".join(map(str, range(1, 18)))
        self.assertIn("256 variants", self.refusal("forecast", "x", f"--set=A={many}", f"--set=B={many}"))


class Machine(ForecastTest):
    """Four nodes of 8 cores, each drawing 100 W when idle and 500 W when full."""

    def machine(self, other_jobs=(), power_source=None, **keys):
        host = {
            "count": 4,
            "cpu": {"coreCount": 8, "coreSpeed": 2000},
            "memory": {"memorySize": 1024},
            "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 500},
        }
        self.write("topology.json", {"clusters": [{"hosts": [host], "powerSource": power_source or {}}]})
        experiment = {"topologies": [{"pathToFile": "topology.json"}], "allocationPolicies": [{"type": "batch"}]}
        if other_jobs:
            tasks = [
                {
                    "id": index,
                    "name": "other",
                    "submissionTime": f"{at} s",
                    "duration": f"{length} s",
                    "cpuCoreCount": 8,
                }
                | {"cpuCapacity": 16000, "memory": 1, "fragments": [{"duration": f"{length} s", "cpuUsage": 16000}]}
                for index, (at, length) in enumerate(other_jobs)
            ]
            experiment["workloads"] = [{"type": "inline", "tasks": tasks}]
        return "--machine", self.write("machine.json", experiment | keys)

    def test_waits_come_from_the_queue_and_joules_from_the_power_model(self):
        # Chunk 1 needs three nodes, which are free at 500 s. Two other jobs queue meanwhile: one gets the fourth node
        # at 900 s, and the other goes ahead of chunk 2, which so waits for the first to end at 2,900 s.
        machine = self.machine([(0, 500), (0, 900), (600, 2000), (700, 3300)])
        self.configure({"SIM": chunk("SIM-1", PROCESSORS=24, WALLCLOCK="01:00")}, chunks=2)
        options = [*machine, "--start=100s", "--time=SIM=1000s"]
        self.assertEqual(self.played(*options), {"1_SIM": (0, 400, 1400), "2_SIM": (1400, 2800, 3800)})
        self.assertNotIn("outlasts the other users' load", self.warnings)
        self.assertEqual(self.variants(*options)[0]["runs"], 1)
        figures = self.medians(*options)
        self.assert_close(figures, Total_energy=2 * 3 * 500 * 1000, JPSY=12 * 3 * 500 * 1000)
        self.assert_metrics_agree(figures)

    def test_threads_and_exclusive_decide_what_a_job_occupies(self):
        machine = self.machine()
        for keys, watts in [
            ({"PROCESSORS": 2}, 200),
            ({"PROCESSORS": 2, "THREADS": 2}, 300),
            ({"PROCESSORS": 2, "EXCLUSIVE": True}, 500),
            ({"PROCESSORS": 4, "THREADS": 4}, 1000),
        ]:
            self.configure({"SIM": chunk(**keys)})
            self.assert_close(self.medians(*machine, "--time=SIM=10s"), Total_energy=10 * watts)
        self.configure({"SIM": chunk(PROCESSORS=40)})
        self.assertIn("needs 5 nodes of 8 cores", self.refusal("forecast", "x", *machine, "--time=SIM=10s"))

    def test_the_footprint_follows_the_carbon_trace(self):
        self.write("carbon.parquet", {"timestamp": [0, 1_800_000, 3_600_000], "carbon_intensity": [100.0, 300, 300]})
        machine = self.machine([(0, 1)], {"carbonTracePath": "carbon.parquet"})
        self.configure({"SIM": chunk(PROCESSORS=16)})
        figures = self.medians(*machine, "--time=SIM=1h", "--start=900s", "--pue=1.5")
        self.assert_close(figures, Total_energy=3.6e6, Total_footprint=1.5 * (0.25 * 100 + 0.75 * 300))

    def test_an_empty_machine_starts_with_its_carbon_trace(self):
        self.write("carbon.csv", "timestamp,carbon_intensity\n2024-01-01T00:00:00,100\n2024-01-01T01:00:00,300")
        options = [*self.machine(power_source={"carbonTracePath": "carbon.csv"}), "--time=SIM=1h"]
        self.configure({"SIM": chunk(PROCESSORS=16)})
        self.assert_close(self.medians(*options, "--start=30m"), Total_footprint=200)
        self.assertEqual(self.warnings, "")
        self.assert_close(self.medians(*options, "--start=61m"), Total_footprint=300)
        self.assertIn("other rows stand in", self.warnings)
        self.assertIsNone(self.medians(*options, "--start=2h")["Total_footprint"])
        self.assertIn("the footprint is unknown", self.warnings)

    def test_other_users_jobs_that_fit_no_node_get_a_warning(self):
        machine = self.machine([(0, 500)])
        self.write("topology.json", (self.folder / "topology.json").read_text().replace('Count": 8', 'Count": 4'))
        self.configure(CHAIN)
        self.variants(*machine, "--time=SIM=1s", "--runs=2")
        self.assertIn("1 task fit no host", self.warnings)

    def test_wrappers_queue_once_and_share_their_energy(self):
        machine = self.machine([(0, 500)] * 4)
        self.configure({"SIM": chunk("SIM-1", PROCESSORS=8, WALLCLOCK="01:00")}, chunks=2, members="a b")
        for kind, starts in [("vertical", [500, 500, 600, 600]), ("horizontal", [500, 500, 600, 600])]:
            wrapping = f"--set=WRAPPERS.W={{TYPE: {kind}, JOBS_IN_WRAPPER: SIM}}"
            played = self.played(*machine, "--start=0", "--time=SIM=100s", wrapping)
            self.assertEqual([start for _, start, _ in played.values()], starts)
            self.assertEqual(
                [submit for submit, _, _ in played.values()], [0] * 4 if kind == "vertical" else [0, 0, 600, 600]
            )
            self.assertEqual([float(row["energy"]) for row in self.history()], [50_000] * 4)

    def outage(self, **keys):
        """All nodes fail at 150 s, for 50 s."""
        trace = {"failure_interval": [150_000], "failure_duration": [50_000], "failure_intensity": [1.0]}
        self.write("failures.parquet", trace)
        model = {"type": "trace-based", "pathToFile": "failures.parquet", "repeat": False}
        self.configure({"SIM": chunk("SIM-1", PROCESSORS=8, WALLCLOCK="01:00")}, chunks=2)
        return [*self.machine(failureModels=[model], **keys), "--time=SIM=100s"]

    def test_an_outage_makes_a_job_or_its_whole_wrapper_run_again(self):
        options = self.outage()
        self.assertEqual(self.played(*options)["2_SIM"], (100, 200, 300))
        self.assert_close(self.medians(*options), Billed_core_hours=8 * 250 / 3600, Total_energy=100_000)
        options.append("--set=WRAPPERS.W={TYPE: vertical, JOBS_IN_WRAPPER: SIM}")
        self.assertEqual(self.played(*options), {"1_SIM": (0, 0, 100), "2_SIM": (0, 300, 400)})
        figures = self.medians(*options)
        self.assert_close(figures, Billed_core_hours=8 * 350 / 3600, Total_energy=100_000)
        self.assert_metrics_agree(figures)

    def test_the_last_job_of_a_restarted_wrapper_waits_from_the_end_of_the_others(self):
        options = [*self.outage(), *times(SIM=180, POST=20)]
        self.configure({"SIM": chunk(), "POST": chunk()}, WRAPPERS=wrapper("horizontal", "SIM POST"))
        figures = self.medians(*options)
        self.assert_close(figures, ASYPD=DAY / 12 / ((200 - 20) + 180 + 20))
        self.assert_metrics_agree(figures)

    def test_a_job_that_the_machine_gives_up_uses_a_retrial(self):
        options = self.outage(maxNumFailures=[1])
        self.variants(*options, status=1)
        self.assertIn("x_20000101_m_2_SIM was ended by the machine", self.warnings)
        self.assertEqual(self.played(*options, "--set=CONFIG.RETRIALS=1")["2_SIM"], (150, 200, 300))

    def test_each_run_starts_somewhere_in_the_first_half_of_the_load(self):
        self.configure({"SIM": chunk()})
        options = [*self.machine([(0, 10_000)] * 4), "--time=SIM=1s"]
        (variant,) = self.variants(*options, "-p1")
        days = variant["metrics"]["wall_days"]
        self.assertEqual(variant["runs"], 20)
        self.assertTrue(5000 < days["p05"] * DAY < days["p95"] * DAY <= 10_001.5)
        self.assertEqual(self.variants(*options, "-p4"), [variant])

    def test_another_node_size_than_the_machines_is_refused(self):
        self.configure(CHAIN, platform={"PROCESSORS_PER_NODE": 128})
        message = self.refusal("forecast", "x", *self.machine(), "--time=SIM=1s")
        self.assertIn("its nodes have 8 cores, and PROCESSORS_PER_NODE is 128", message)
        self.variants(*self.machine(), "--time=SIM=1s", "--processors-per-node=8")
        self.assertEqual(self.warnings, "")

    def test_waits_beyond_the_other_users_load_are_unknown(self):
        self.configure(CHAIN, chunks=2)
        options = [*self.machine([(0, 500)]), "--start=0"]
        self.assert_close(self.medians(*options, "--time=SIM=500s"), wall_days=1000 / DAY)
        figures = self.medians(*options, "--time=SIM=600s")
        self.assertEqual((figures["wall_days"], figures["SYPD"]), (None, 12))
        self.assertIn("outlasts the other users' load", self.warnings)

    def test_a_mixed_wrapper_holds_the_nodes_of_its_widest_stage(self):
        jobs = {"SIM": chunk("SIM-1", PROCESSORS=8, WALLCLOCK="01:00")}
        for kind in ["vertical-horizontal", "horizontal-vertical"]:
            self.configure(jobs, chunks=2, members="a b c", WRAPPERS=wrapper(kind))
            played = self.played(*self.machine([(0, 300), (0, 500)]), "--start=1s", "--time=SIM=100s")
            self.assertEqual([start for _, start, _ in played.values()], [299] * 3 + [399] * 3)
            self.assertEqual([float(row["energy"]) for row in self.history()], [50_000] * 6)

    def test_what_a_machine_would_do_to_running_jobs_is_refused(self):
        self.configure(CHAIN)
        checkpoints = {"checkpointInterval": 1000, "checkpointDuration": 10}
        machine = self.machine(checkpointModels=[checkpoints])
        self.assertIn("not support checkpointModels", self.refusal("forecast", "x", *machine, "--time=SIM=1s"))

    def test_a_machine_needs_a_batch_queue(self):
        self.configure(CHAIN)
        self.assertIn(
            "batch queue", self.refusal("forecast", "x", *self.machine(allocationPolicies=[]), "--time=SIM=1s")
        )


if __name__ == "__main__":
    unittest.main()
