"""Job histories as sites hold them: each gives the right figure, an unknown one, or a refusal that names the cause."""

import json
import unittest

from test_metrics import EPOCH, MONTHLY, TWO_CHUNKS, MetricsTest, as_csv, as_sacct, attempt, configuration

LOG = "JobID|JobName|State|Submit|Start|End"


class WhichJobsCount(MetricsTest):
    def test_each_task_of_a_job_array_counts_and_a_failed_one_does_not(self):
        states = ["COMPLETED", "FAILED", "COMPLETED", "COMPLETED"]
        rows = [f"9_{task}|x_SIM|{state}|0|10|{110 + task}|8" for task, state in enumerate(states)]
        found = self.of_csv("\n".join([LOG + "|NCPUS", *rows]))
        self.assertEqual([job["name"] for job in found["considered"]], ["x_SIM (9_0)", "x_SIM (9_2)", "x_SIM (9_3)"])
        self.assert_figures(found, {"SY": 3 / 12, "Total_core_hours": 8 * 305 / 3600})

    def test_rows_of_one_name_and_different_chunks_all_count(self):
        found = self.of_csv(
            "name,section,chunk,submit,start,finish\nrun,SIM,1,0,0,9\nrun,SIM,2,10,10,19\nrun,POST,2,19,19,23"
        )
        self.assert_figures(found, {"SY": 2 / 12, "total_sim_run_time": 18, "post_jobs_total_time_average": 4})

    def test_sim_jobs_that_may_be_several_chunks_or_one_are_refused(self):
        table = "name,submit,start,finish\n"
        for text in [
            table + "SIM,0,0,9\nSIM,10,10,19",
            table + "x_SIM,0,0,9\nx_SIM,1,5,19",
            LOG + "\n7|x_1_SIM|COMPLETED|1|2|9\n8|x_1_SIM|COMPLETED|1|2|9",
        ]:
            with self.subTest(text):
                self.assertIn("several completed jobs", self.refusal("metrics", self.write("h", text), *MONTHLY))

    def test_a_rerun_and_a_repeated_row_count_once(self):
        for rows in "x_SIM,0,0,9\nx_SIM,10,10,19", "SIM,0,0,9\nSIM,0,0,9":
            self.assertEqual(self.of_csv("name,submit,start,finish\n" + rows)["SY"], 1 / 12)

    def test_other_jobs_of_one_name_add_up(self):
        found = self.of_csv("name,submit,start,finish\nSIM,0,0,9\nbash,0,0,5\nbash,10,10,17")
        self.assertEqual((found["sections"]["BASH"]["jobs"], found["sections"]["BASH"]["running"]), (2, 12))

    def test_a_retry_without_a_submit_time_goes_by_its_start(self):
        rows = [
            "5|x_1_SIM|COMPLETED|Unknown|500|900",
            "4|x_1_SIM|NODE_FAIL|10|20|490",
            "6|x_2_SIM|COMPLETED|900|950|1000",
        ]
        self.assert_figures(self.of_csv("\n".join([LOG, *rows])), {"SY": 2 / 12, "total_sim_run_time": 450})

    def test_a_misspelt_status_is_refused(self):
        attempts = [attempt(n + 1, "SIM", 0, 0, 9, status=one) for n, one in enumerate(["CANCELLED by 7", "COMPLETE"])]
        for text, line in (as_csv(attempts), 3), (as_sacct(attempts), 4):
            message = self.refusal("metrics", self.write("h", text), *MONTHLY)
            self.assertRegex(message, rf'h:{line}: the status "COMPLETE" .*did you mean COMPLETED\?')


class Times(MetricsTest):
    def test_elapsed_is_the_run_time_where_the_clocks_go_back(self):
        times = "2025-10-26T02:30:00|2025-10-26T02:40:00|2025-10-26T02:10:00"
        for column, elapsed in ("Elapsed", "00:30:00"), ("ElapsedRaw", "1800"):
            found = self.of_csv(f"{LOG}|{column}\n1|x_1_SIM|COMPLETED|{times}|{elapsed}")
            self.assert_figures(found, {"total_sim_run_time": 1800, "SYPD": 4})

    def test_without_any_submit_time_the_figures_of_queueing_are_unknown(self):
        found = self.of_csv("name,submit,start,finish\nx_1_SIM,,0,7200\nx_1_POST,,7200,7300")
        self.assert_figures(found, {"SYPD": 1, "ASYPD": None, "ASYPD_without_post": None, "total_sim_queue_time": None})

    def test_a_zero_that_stands_for_an_unknown_time_is_refused(self):
        for times, message in (f"0,{EPOCH},{EPOCH + 9}", "queued for 54 years"), (f"0,0,{EPOCH}", "ran for 54 years"):
            self.write("h.csv", f"name,submit,start,finish\nx_1_SIM,{times}")
            self.assertIn(message, self.refusal("metrics", "h.csv", *MONTHLY))


class Costs(MetricsTest):
    def test_the_total_energy_is_unknown_if_a_job_has_no_reading(self):
        attempts = [attempt(chunk, "SIM", 0, 0, 9, energy) for chunk, energy in [(1, 3e9), (2, 0), (3, 6e9)]]
        factors = ["--cf", 360_000, "--pue", 1]
        partial = {"Total_energy": None, "Total_footprint": None, "Recorded_energy": 9e9, "JPSY": 9e9 * 6}
        self.assert_figures(self.of_csv(as_csv(attempts), *factors), partial)
        whole = {"Total_energy": 9e9, "Total_footprint": 900_000, "Recorded_energy": 9e9}
        self.assert_figures(self.of_csv(as_csv(attempts[::2]), *factors), whole)

    def test_a_factor_that_cannot_be_right_is_refused(self):
        command = ["metrics", self.write("h.csv", as_csv(TWO_CHUNKS)), *MONTHLY]
        self.assertIn("--cf is 357; it must be grams of CO2 per MWh", self.refusal(*command, "--cf", 357))
        self.assertIn("--pue is 0.2; it must be at least 1", self.refusal(*command, "--pue", 0.2))
        conf = self.write("c.yml", configuration(platform="CF: 120"))
        self.assertRegex(self.refusal(*command, "--conf", conf), "c.yml:5.*CF is .*per kWh")
        self.assertEqual(self.metrics(*command[1:], "--conf", conf, "--cf", 2e4, "--pue", 1)["Total_footprint"], 90)

    def test_billed_core_hours_are_unknown_if_any_section_has_an_unknown_size(self):
        def billed(node_size):
            conf = {
                "DEFAULT": {"EXPID": "x000", "HPCARCH": "hpc"},
                "EXPERIMENT": {"DATELIST": 20000101, "MEMBERS": "a", "CHUNKSIZEUNIT": "year", "NUMCHUNKS": 2},
                "PLATFORMS": {"HPC": {"TYPE": "slurm", "PROCESSORS_PER_NODE": node_size}},
                "JOBS": {"SIM": {"RUNNING": "chunk", "PROCESSORS": 10}, "PLOT": {"NODES": 3}},
            }
            done = self.rackcast("forecast", self.write("c.yml", conf), "--time", "*=1h", "--wait", "0s", "--json")
            figure = json.loads(done.stdout)["variants"][0]["metrics"]["Billed_core_hours"]
            return figure and figure["median"]

        self.assertEqual((billed(16), billed(0)), (2 * 10 + 3 * 16, None))


class Files(MetricsTest):
    def test_an_empty_database_gives_way_to_one_in_the_next_place(self):
        self.write("x000/job_data_x000.db", b"")
        self.write_database("metadata/data/job_data_x000.db", TWO_CHUNKS)
        self.assertEqual(self.metrics("x000")["SY"], 2 / 12)

    def test_a_configuration_that_cannot_be_reached_is_refused(self):
        self.write_database("x000/job_data_x000.db", TWO_CHUNKS)
        (self.folder / "x000/conf").symlink_to("moved")
        self.assertIn("conf: is needed for the figures, but it is a link to nothing", self.refusal("metrics", "x000"))

    def test_json_is_refused_with_the_sacct_command_to_use(self):
        self.assertIn("sacct -P", self.refusal("metrics", self.write("h.txt", '{"meta": {}, "jobs": []}'), *MONTHLY))


if __name__ == "__main__":
    unittest.main()
