"""What a forecast takes its histories to be, and what it says where that is in doubt. All figures are arithmetic."""

import unittest

import made_up
from test_forecast import DAY, chunk
from test_planning import SIM, PlanningTest

NODE = {"PROCESSORS_PER_NODE": 128}
GIVEN_TIMES = ["--time=*=1h", "--wait=0"]


class PilotTest(PlanningTest):
    def printed(self, *options):
        return self.rackcast("forecast", "x", *options).stdout

    def two_pilots(self, threads=1):
        return [self.pilot(7200, cpus=512 * threads, name="a.csv"), self.pilot(4000, cpus=1024 * threads, name="b.csv")]

    def read(self, key, *options):
        return [history[key] for history in self.forecast(*options)["histories"]]


class ChunkLengths(PilotTest):
    def setUp(self):
        super().setUp()
        yearly = {"DATELIST": "20000101", "MEMBERS": "m", "NUMCHUNKS": 1, "CHUNKSIZE": 12, "CHUNKSIZEUNIT": "month"}
        jobs = {"SIM": chunk(PROCESSORS=1024), "POST": chunk("SIM")}
        self.configure(jobs, platform=NODE, EXPERIMENT=yearly)
        self.pilots = [*self.two_pilots(), "--time=*=0"]

    def test_an_assumed_length_is_shown_in_every_output(self):
        text = self.printed(*self.pilots, "--report=page.html")
        self.assertRegex(text, r"a\.csv +12 +512  assumed from its CPUs  12 months  assumed from CONF\n")
        self.assertIn("--history-chunk", text)
        self.assertIn("chunks of 12 months (assumed from CONF)", (self.folder / "page.html").read_text())
        expected = {"path": "a.csv", "sim_jobs": 1, "cores": 512, "cores_from": "cpus", "SYPD": 12}
        expected |= {"chunk": {"size": 12, "unit": "month"}, "chunk_from": "conf"}
        self.assertEqual(self.forecast(*self.pilots)["histories"][0], expected)

    def test_a_stated_length_gives_the_cost(self):
        for length, jobs_in_year in [("1month", 12), ("3 Months", 4), ("73days", 5), ("1 year", 1)]:
            figures = self.medians(*self.pilots, f"--history-chunk={length}")
            self.assert_close(
                figures, Total_core_hours=jobs_in_year * 4000 * 1024 / 3600, Billed_core_hours=figures["CHSY"]
            )
        self.assertRegex(self.printed(*self.pilots, "--history-chunk=1month"), r"a\.csv +1 .*1 month  from --history")

    def test_it_scales_other_sections_but_no_given_time(self):
        self.write("post.csv", "name,section,submit,start,finish\nplots,POST,0,0,100\n")
        options = ["--history=post.csv", "--time=SIM=1000s", "--history-chunk=1month"]
        self.assert_close(self.medians(*options), wall_days=(1000 + 12 * 100) / DAY)
        self.assertEqual(self.read("chunk_from", *options), ["option"])

    def test_splits_share_the_stated_length(self):
        history = self.log("m_1_1_SIM,0,0,1000", "m_1_2_SIM,0,0,1000")
        self.assert_close(self.medians(history, "--time=*=0", "--history-chunk=1month"), SYPD=DAY / 24_000)
        self.assertIn("the highest split of a chunk as its number of splits", self.warnings)

    def test_a_history_that_tells_its_length_keeps_it(self):
        self.write("x/tmp/x_20000101_m_1_SIM_TOTAL_STATS", f"{'20200101000000 ' * 2}20200101120000 COMPLETED")
        options = ["--history=x", "--time=*=0", "--history-chunk=1month"]
        self.assertEqual(self.read("SYPD", *options, self.pilot(3600, cpus=1024)), [2, 2])
        self.assertEqual(self.read("chunk_from", *options, "--history=pilot.csv"), ["history", "option"])
        self.assert_refused(1, "x: ran chunks of 12 months according to its configuration", *options)

    def test_a_running_experiment_has_the_chunks_of_conf(self):
        options = ["--remaining", "--history-chunk=1month", *self.pilots]
        self.assertEqual(self.read("chunk_from", *options), ["conf", "option"])
        self.assert_refused(1, "which --remaining follows", *options[:3])

    def test_bad_input(self):
        for length in ["1", "month", "1m", "0days", "1.5months", "-1day", "2147483647years", ""]:
            self.assert_refused(2, "--history-chunk", *self.pilots, f"--history-chunk={length}")
        self.assert_refused(2, "--history-chunk needs --history", *GIVEN_TIMES, "--history-chunk=1day")


class RecordedCpus(PilotTest):
    def setUp(self):
        super().setUp()
        self.configure(SIM, platform=NODE)

    def test_hardware_threads(self):
        pilots = self.two_pilots(threads=2)
        self.assertIn("give --threads-per-core", self.printed(*pilots))
        self.assert_close(self.medians(*pilots, "--threads-per-core=2"), Total_core_hours=4000 * 1024 / 3600)
        self.assertEqual(self.warnings, "")
        self.assertEqual(self.read("cores", *pilots, "--threads-per-core=2"), [512, 1024])
        self.assert_refused(1, "no whole number of cores", *pilots, "--threads-per-core=3")
        self.assert_refused(2, "--threads-per-core", *pilots, "--threads-per-core=0")
        self.assert_refused(2, "--threads-per-core needs --history", *GIVEN_TIMES, "--threads-per-core=2")

    def test_pilots_without_cpus_are_named_with_their_assumed_size(self):
        first, second = self.pilot(7200, name="a.csv"), self.pilot(4000, name="b.csv")
        self.assertEqual(self.read("cores_from", first, second), ["conf", "conf"])
        self.assertRegex(self.warnings, "jobs in a.csv, b.csv have no recorded CPUs.* 1,024 cores")
        self.forecast(first, self.pilot(4000, cpus=1024))
        self.assertIn("jobs in a.csv have no recorded CPUs", self.warnings)
        self.forecast(first)
        self.assertEqual(self.warnings, "")

    def test_more_cpus_have_two_readings(self):
        pilot = self.pilot(3600, cpus=2048)
        self.forecast(pilot)
        self.assertRegex(self.warnings, "pilot.csv: .*2,048 CPUs.*another size.*--set.*--threads-per-core")
        self.assertNotIn("node", self.warnings)
        self.forecast(pilot, "--threads-per-core=1")
        self.assertRegex(self.warnings, "another size.*--set\n")
        self.forecast(pilot, "--threads-per-core=2")
        self.assertEqual(self.warnings, "")

    def test_fewer_cpus_are_noticed_however_the_size_is_given(self):
        for keys in [{"NODES": 8}, {"PROCESSORS": 256, "THREADS": 4}]:
            self.configure({"SIM": chunk(**keys)}, platform=NODE)
            self.forecast(self.pilot(3600, cpus=512))
            self.assertIn("recorded 512 CPUs, but are taken to have run with the 1,024 cores", self.warnings)
        self.configure(SIM, platform=NODE)
        self.forecast(self.pilot(3600, cpus=1024), "--threads-per-core=2")
        self.assertIn("1,024 CPUs (512 cores by --threads-per-core), but", self.warnings)

    def test_an_unknown_node_size_is_named(self):
        self.configure({"SIM": chunk(PROCESSORS=288)})
        options = [self.pilot(3600, cpus=672), "--threads-per-core=2"]
        self.forecast(*options)
        self.assertIn("not rounded up to whole nodes: give --processors-per-node", self.warnings)
        self.assertIn("the jobs of SIM are not rounded up", self.printed(*GIVEN_TIMES))
        options.append("--processors-per-node=112")
        self.assert_close(self.medians(*options), Occupied_core_hours=336)
        self.assertEqual(self.warnings, "")
        self.assertNotIn("rounded up", self.printed(*options))


class OverruledSizes(PilotTest):
    def setUp(self):
        super().setUp()
        self.configure({"SIM": chunk(NODES=8), "POST": chunk(NODES=2)}, platform=NODE)

    def cores(self, *options):
        return [variant["cores"] for variant in self.forecast(*GIVEN_TIMES, *options)["variants"]]

    def test_a_set_that_nodes_or_an_option_overrule_is_refused(self):
        for cause, *options in [
            ("JOBS.SIM.NODES is 8", "--set=JOBS.SIM.PROCESSORS=512,1024,2048"),
            ("JOBS.SIM.NODES is 8", "--set=jobs.sim.tasks=64"),
            ("JOBS.POST.NODES is 2", "--set=JOBS.POST.PROCESSORS=64"),
            ("JOBS.SIM.NODES is 8", "--set=PLATFORMS.HPC.PROCESSORS=64"),
            ("JOBS.SIM.NODES is 4", "--set=JOBS.SIM.NODES=4", "--set=JOBS.SIM.PROCESSORS=256,512"),
            ("--nodes replaces JOBS.SIM.NODES", "--nodes=4", "--set=JOBS.SIM.NODES=2,3"),
        ]:
            self.assert_refused(1, f"would have no effect, since {cause}", *GIVEN_TIMES, *options)

    def test_a_set_that_changes_the_size_passes(self):
        self.assertEqual(self.cores("--set=JOBS.SIM.NODES=4,16"), [512, 2048])
        self.assertEqual(self.cores("--set=JOBS.SIM.NODES=0", "--set=JOBS.SIM.PROCESSORS=256,512"), [256, 512])
        self.assertEqual(self.cores("--set=JOBS.SIM.NODES=4", "--set=JOBS.SIM.PROCESSORS=512"), [512])

    def test_processors_whose_threads_outgrow_the_nodes_have_an_effect(self):
        self.configure({"SIM": chunk(NODES=8, PROCESSORS=256, THREADS=4)}, platform=NODE)
        variants = self.forecast(*GIVEN_TIMES, "--set=JOBS.SIM.PROCESSORS=256,512")["variants"]
        fewer, more = (variant["metrics"]["Occupied_core_hours"]["median"] for variant in variants)
        self.assertAlmostEqual(more, 2 * fewer)
        self.forecast(*GIVEN_TIMES, "--processors=512")
        self.assertNotIn("changes the size of no job", self.warnings)

    def test_an_option_or_a_placeholder_gets_a_warning(self):
        self.assertEqual(self.cores("--processors=512"), [1024])
        self.assertIn("--processors changes the size of no job, since JOBS.SIM.NODES is 8", self.warnings)
        self.assertNotIn("changes the core-hours", self.warnings)
        self.configure({"SIM": chunk(NODES=8, PROCESSORS="%MODEL.RANKS%")}, platform=NODE, MODEL={"RANKS": 1024})
        self.assertEqual(self.cores("--set=MODEL.RANKS=256,512"), [1024, 1024])
        self.assertIn("--set MODEL.RANKS changes the size of no job", self.warnings)


class Hints(PilotTest):
    def test_all_sections_that_outlast_their_limit_are_named_at_once(self):
        jobs = {"SIM": chunk(), "POST": chunk("SIM", WALLCLOCK="01:00"), "CLEAN": chunk("POST", WALLCLOCK="00:30")}
        self.configure(jobs)
        options = ["--time=*=601s", "--wait=0", "--fit-wallclock", "--set=EXPERIMENT.CHUNKSIZE=12"]
        self.forecast(*options, status=1)
        self.assertIn("POST needs up to 02:01 and has 01:00, CLEAN needs up to 02:01 and has 00:30", self.warnings)
        remedy = self.warnings.partition("give at least ")[2].splitlines()[0].split()
        self.assertEqual(self.variant(*options, *remedy)["completed"], 1)
        self.forecast(*options, *remedy, "--time=SIM=5h", status=1)
        self.assertRegex(self.warnings, "SIM needs up to 60:00 and has 48:00; .*MAX_WALLCLOCK is too short for SIM")

    def test_no_sim_job_is_left(self):
        self.configure({"SIM": chunk(), "POST": chunk("SIM")})
        text = self.printed(self.pilot(3600), "--remaining", "--time=POST=1m")
        self.assertEqual((text.count("no SIM job is left"), text.count("needs")), (8, 8))

    def test_a_history_without_energies(self):
        self.configure(SIM)
        self.assertRegex(self.printed(self.pilot(3600)), "JPSY .*which the history does not record")
        self.assertRegex(self.printed(*GIVEN_TIMES), r"JPSY .*\(--history or --machine\)")
        self.assertRegex(self.printed(self.pilot(3600, energy=9)), "SIM footprint .*--cf")

    def test_the_history_in_the_folder_is_suggested(self):
        self.configure(SIM, chunks=5, members="fc0", DEFAULT={"EXPID": "a000", "HPCARCH": "hpc"})
        self.assertNotIn("add --history", self.refusal("forecast", "x"))
        made_up.database(self.folder / "x/job_data_x.db")
        for conf in ["x", "x/conf"]:
            self.assertRegex(self.refusal("forecast", conf), "no run time is known for SIM; add --history x/? to")
        self.forecast("--history=x")


if __name__ == "__main__":
    unittest.main()
