"""Autosubmit configurations as sites write them, and what `--set` may change in them."""

import json
import os
import unittest
from collections import Counter
from unittest import mock

from harness import CommandTest

EXPERIMENT = {"DATELIST": "20000101", "MEMBERS": "m", "NUMCHUNKS": 1, "CHUNKSIZEUNIT": "month"}
PLATFORMS = {
    "BIG": {"TYPE": "slurm", "PROCESSORS_PER_NODE": 64, "POST_CORES": 8},
    "SMALL": {"TYPE": "slurm", "PROCESSORS_PER_NODE": 16, "POST_CORES": 2},
}
AN_HOUR_EACH = ["--time=*=1h", "--wait=0", "--json"]


def chunk(**keys):
    return {"RUNNING": "chunk", **keys}


class SiteTest(CommandTest):
    def configure(self, jobs, experiment=None, default=None, **top):
        content = {
            "DEFAULT": {"EXPID": "x", "HPCARCH": "big"} | (default or {}),
            "EXPERIMENT": EXPERIMENT | (experiment or {}),
            "PLATFORMS": PLATFORMS,
            "JOBS": jobs,
        }
        self.write("x/conf/main.yml", content | top)

    def edges(self):
        lines = self.rackcast("workflow", "x", "--edges").stdout.split()[1:]
        return {line.replace("x_", "").replace("20000101_m_", "") for line in lines}

    def jobs(self):
        return {edge.split(",")[1] for edge in self.edges()}

    def splits(self):
        """The number of splits of each chunk, in the order of their names."""
        return [count for _, count in sorted(Counter(job.rsplit("_", 2)[0] for job in self.jobs()).items())]

    def medians(self, key, *options):
        done = self.rackcast("forecast", "x", *AN_HOUR_EACH, *options)
        self.warnings = done.stderr
        spreads = [variant["metrics"][key] for variant in json.loads(done.stdout)["variants"]]
        return [spread and spread["median"] for spread in spreads]

    def billed(self, *options):
        return self.medians("Billed_core_hours", *options)

    def forecast_refusal(self, *options):
        return self.refusal("forecast", "x", *AN_HOUR_EACH, *options)


class Placeholders(SiteTest):
    def test_current_follows_the_platform_of_each_job(self):
        post = {"PROCESSORS": "%current_post_cores%"}
        self.configure({"SIM": chunk(), "A": post, "B": post | {"PLATFORM": "small"}, "C": post | {"POST_CORES": 12}})
        self.assertEqual(self.billed("--set=DEFAULT.HPCARCH=big,small"), [1 + 8 + 2 + 12, 1 + 2 + 2 + 12])
        self.assertEqual(self.billed("--set=PLATFORMS.SMALL.POST_CORES=5"), [1 + 8 + 5 + 12])

    def test_current_in_its_own_key_or_in_a_platform_s_key(self):
        sim = chunk(PROCESSORS="%CURRENT_POST_CORES%", POST_CORES="%CURRENT_POST_CORES%")
        small = PLATFORMS["SMALL"] | {"PROCESSORS": "%CURRENT_PROCESSORS_PER_NODE%"}
        self.configure({"SIM": sim, "A": {"PLATFORM": "small"}}, PLATFORMS=PLATFORMS | {"SMALL": small})
        self.assertEqual(self.billed(), [8 + 16])

    def test_the_option_gives_the_current_node_size(self):
        self.configure({"SIM": chunk(PROCESSORS="%CURRENT_PROCESSORS_PER_NODE%")})
        self.assertEqual(self.billed() + self.billed("--processors-per-node=40"), [64, 40])

    def test_a_current_without_a_value_is_not_set_unless_it_sizes_the_model(self):
        self.configure({"SIM": chunk(PROCESSORS=4), "A": chunk(PROCESSORS="%CURRENT_NONE%", QUEUE="%CURRENT_Q%")})
        self.assertEqual(self.billed(), [4 + 1])
        self.assertRegex(self.warnings, r"JOBS.A.PROCESSORS is not set.*%CURRENT_NONE%")
        self.assertNotIn("CURRENT_Q", self.warnings)
        self.assertIn('JOBS.A.PROCESSORS is "%CURRENT_NONE%"', self.forecast_refusal("--sim=a"))

    def test_hpc_placeholders_take_the_platform_of_the_last_file(self):
        self.configure({"A": {"SPLITS": "%HPCPOST_CORES%"}}, {"MEMBERS": "%HPCARCH%"}, {"CUSTOM_CONFIG": {"POST": "p"}})
        self.write("x/p/site.yml", {"DEFAULT": {"HPCARCH": "small"}, "JOBS": {"B": {"RUNNING": "member"}}})
        self.assertEqual(self.jobs(), {"1_A", "2_A", "20000101_small_B"})

    def test_only_variables_that_start_with_as_env_are_read(self):
        with mock.patch.dict(os.environ, AS_ENV_PARTS="2", PARTS="2"):
            self.configure({"A": {"SPLITS": "%as_env_parts%"}})
            self.assertEqual(self.jobs(), {"1_A", "2_A"})
            self.configure({"A": {"SPLITS": "%PARTS%"}})
            self.assertIn("has no value", self.refusal("workflow", "x"))
        self.configure({"A": {"SPLITS": "%AS_ENV_PARTS%"}})
        self.assertIn("the environment has no variable", self.refusal("workflow", "x"))

    def test_no_included_file_changes_the_id(self):
        self.configure({"A": {"RUNNING": "member"}}, default={"CUSTOM_CONFIG": {"POST": "p.yml"}})
        self.write("x/p.yml", {"DEFAULT": {"EXPID": "old"}, "EXPERIMENT": {"MEMBERS": "%DEFAULT.EXPID%1"}})
        self.assertEqual(self.rackcast("workflow", "x", "--edges").stdout.split()[1], ",x_20000101_x1_A")


class Graphs(SiteTest):
    def test_a_weak_dependency_keeps_its_offset_and_filters(self):
        jobs = {"A": chunk(DEPENDENCIES="A-1?"), "B": {"DEPENDENCIES": {"A?": {"CHUNKS_TO": 1}}}}
        self.configure(jobs, {"NUMCHUNKS": 2})
        self.assertEqual(self.edges(), {",1_A", "1_A,2_A", "1_A,B"})

    def test_only_the_word_true_asks_for_a_rerun(self):
        for word in ["NO", "off", "yes"]:
            self.configure({"A": {"RERUN_ONLY": word}}, RERUN={"RERUN": word})
            self.assertEqual(self.jobs(), {"A"})
        self.configure({"A": {}}, RERUN={"RERUN": "TRUE"})
        self.assertIn("part of one", self.refusal("workflow", "x"))

    def test_a_section_for_reruns_is_left_out_and_its_children_stay(self):
        jobs = {"FIX": chunk(RERUN_ONLY=True), "A": {"DEPENDENCIES": "FIX"}, "B": {}, "C": {"DEPENDENCIES": "B FIX"}}
        self.configure(jobs)
        self.assertEqual(self.edges(), {",A", ",B", "B,C"})

    def test_no_chunks_are_needed_unless_a_section_runs_per_chunk(self):
        jobs = {"SIM": {"RUNNING": "member", "PROCESSORS": 3}, "B": {"DEPENDENCIES": "SIM"}}
        self.configure(jobs, {"NUMCHUNKS": 0, "CHUNKSIZE": 0})
        self.assertEqual((self.edges(), self.billed()), ({",SIM", "SIM,B"}, [3 + 1]))
        self.assertEqual(self.medians("SYPD") + self.medians("CHSY"), [None, None])
        for key in ["NUMCHUNKS", "CHUNKSIZE"]:
            self.configure({"A": chunk()}, {key: 0})
            self.assertRegex(self.refusal("workflow", "x"), f"{key} .* JOBS.A runs per chunk")

    def test_no_year_of_the_noleap_calendar_has_a_leap_day(self):
        for experiment, days in [
            ({"CHUNKSIZEUNIT": "year"}, [365, 365]),
            ({"DATELIST": "19991201", "CHUNKSIZE": 3}, [90, 92]),
            ({"DATELIST": "20000131"}, [28, 28]),
        ]:
            daily = chunk(SPLITS="auto", SPLITSIZEUNIT="day")
            self.configure({"A": daily}, {"CALENDAR": "NoLeap", "NUMCHUNKS": 2} | experiment)
            self.assertEqual(self.splits(), days)

    def test_saved_splits_count_for_each_date_and_chunk(self):
        jobs = {"SIM": chunk(SPLITS={"19900101": [2, 3, 4], "19910101": [5, 6, 7]})}
        experiment = {"DATELIST": "1990 1991", "NUMCHUNKS": 3}
        self.configure(jobs, experiment | {"CHUNKINI": 2})
        self.assertEqual(self.splits(), [3, 4, 6, 7])
        self.configure(jobs, experiment)
        self.assertEqual(self.splits(), [2, 3, 4, 5, 6, 7])
        for option in ["NUMCHUNKS=4", "DATELIST=1992", "CHUNKSIZE=2"]:
            self.assertRegex(self.forecast_refusal(f"--set=EXPERIMENT.{option}"), "JOBS.SIM.SPLITS.auto")

    def test_the_metrics_of_an_unfinished_chunk_follow_its_saved_splits_and_the_given_node(self):
        sim = chunk(SPLITS={"20000101": [2, 4]}, PROCESSORS="%CURRENT_PROCESSORS_PER_NODE%")
        self.configure({"SIM": sim}, {"NUMCHUNKS": 2, "CHUNKSIZEUNIT": "year"})
        self.write("h.csv", "name,submit,start,finish\nx_20000101_m_2_1_SIM,1700000000,1700000000,1700003600\n")
        found = json.loads(self.rackcast("metrics", "h.csv", "--conf=x", "--processors-per-node=10", "--json").stdout)
        self.assertEqual((found["SYPD"], found["CHSY"]), (24 / 4, 10 * 4))

    def test_a_growing_wallclock_has_a_graph_but_no_forecast(self):
        self.configure({"A": chunk(WCHUNKINC="00:00"), "SIM": chunk(WCHUNKINC="00:10")})
        self.assertEqual(self.jobs(), {"1_A", "1_SIM"})
        self.assertIn('JOBS.SIM.WCHUNKINC is "00:10"', self.forecast_refusal())

    def test_a_member_of_unquoted_digits_is_a_number(self):
        self.configure({"A": {"RUNNING": "member"}})
        for text, members in [("007", "7"), ("000", "0"), ("'007'", "007"), ("00 01", "00 01"), ("'%FIRST%'", "2")]:
            self.write("x/conf/z.yml", f"FIRST: 02\nEXPERIMENT:\n  MEMBERS: {text}\n")
            self.assertEqual(self.jobs(), {f"20000101_{member}_A" for member in members.split()})


class Overrides(SiteTest):
    def test_a_key_without_an_effect_is_refused(self):
        self.configure({"SIM": chunk(QUEUE="long")})
        for option, message in [
            ("EXPERIMENT.NUMCHUNK=3", "did you mean NUMCHUNKS?"),
            ("EXPERIMNET.NUMCHUNKS=3", "did you mean EXPERIMENT?"),
            ("JOBS.SIM.CHUNKSIZE=3", "not read that key there, but under EXPERIMENT"),
            ("JOBS.SIM.QUEUE=debug", "does not read that key"),
            ("JOBS.SIM={PROCESORS: 4}", "did you mean PROCESSORS?"),
            ("JOBS.SIMM.RUNNING=chunk", "did you mean SIM?"),
            ("JOBS.MODEL.WALLCLOCK=03:00", 'no section "MODEL"'),
            ("JOBS.SIM.PLATFORM=smal", "PLATFORMS does not describe it; did you mean SMALL?"),
            ("PLATFORMS.BGI.TOTALJOBS=3", "did you mean BIG?"),
            ("WRAPPERS.MAX_WRAPED=3", "did you mean MAX_WRAPPED?"),
        ]:
            with self.subTest(option):
                self.assertIn(message, self.forecast_refusal("--set", option))

    def test_a_section_can_be_added(self):
        self.configure({"SIM": chunk()})
        self.assertEqual(self.billed("--set=JOBS.SIM2={PROCESSORS: 4}", "--set=JOBS.PLOT.RUNNING=chunk"), [1 + 4 + 1])

    def test_placeholders_and_included_paths_see_the_new_value(self):
        includes = {"CUSTOM_CONFIG": "%RUN.KIND%.yml"}
        self.configure({"SIM": chunk(PROCESSORS="%RUN.CORES%")}, default=includes, RUN={"CORES": 2, "KIND": "bare"})
        self.write("x/bare.yml", "")
        self.write("x/full.yml", {"JOBS": {"POST": {"PROCESSORS": 10}}})
        self.assertEqual(self.billed("--set=RUN.CORES=3,5", "--set=run.kind=bare,full"), [3, 13, 5, 15])


if __name__ == "__main__":
    unittest.main()
