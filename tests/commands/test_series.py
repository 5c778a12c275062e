"""Text files and time series as people hold them give the right value, or a refusal that names the cause."""

import json
import unittest
from datetime import UTC, datetime

from harness import CommandTest

HOUR_MS = 3_600_000
TASKS = "id,submission_time,cpu_count,cpu_capacity,mem_capacity"
OLDER = '"MTU ({})","Day-ahead Price [EUR/MWh]","Currency","BZN|FI"\n'
NEWER = '"MTU (CET/CEST)","Area","Sequence","Day-ahead Price (EUR/MWh)"\n'


class Series(CommandTest):
    def prepare(self, start="2024-01-01", hours=1, workload=None, experiment=None, **source):
        """One task on a host that draws 1 kW, so that each hour costs its price per kWh."""
        power = {"modelType": "constant", "power": 1000, "idlePower": 1000, "maxPower": 1000}
        host = {"cpu": {"coreCount": 8, "coreSpeed": 1000}, "memory": {"memorySize": 1000}, "cpuPowerModel": power}
        self.write("t.json", {"clusters": [{"hosts": [host], "powerSource": source}]})
        self.write("w/tasks.csv", f"{TASKS}\n1,{start},1,1000,1\n")
        self.write("w/fragments.csv", f"id,duration,cpu_usage\n1,{hours * HOUR_MS},1000\n")
        workloads = [{"type": "ComputeWorkload", "pathToFile": "w", **(workload or {})}]
        files = {"name": "e", "topologies": [{"pathToFile": "t.json"}], "workloads": workloads}
        self.write("e.json", files | (experiment or {}))

    def figure(self, name):
        self.said = self.rackcast("run", "e.json", "--no-report").stderr
        return self.table("output/e/summary.parquet")[name][0]

    def cost(self, prices, start, hours):
        self.write("p.csv", prices)
        self.prepare(start, hours, priceTracePath="p.csv")
        return round(self.figure("energy_cost") * 1000, 6)

    def refused_prices(self, prices, name="p.csv"):
        self.write(name, prices)
        self.prepare(priceTracePath=name)
        return self.refusal("validate", "e.json")

    def test_entsoe_times_are_in_the_zone_of_the_heading(self):
        rows = "".join(f'"03.07.2024 0{h}:00 - 03.07.2024 0{h + 1}:00","{2**h}","EUR"\n' for h in range(6))
        for zone, cost in [("UTC", 1), ("WET/WEST", 2), ("CET", 4), ("CET/CEST", 4), ("EET/EEST", 8)]:
            self.assertEqual(self.cost(OLDER.format(zone) + rows, "2024-07-03", 1), cost, zone)

    def test_the_first_of_autumns_repeated_hours_is_summer_time(self):
        hours = [(1, 1), (2, 10), (2, -100), (3, 1000), (4, 0)]
        rows = "".join(f'"27.10.2024 0{h}:00 - 27.10.2024 0{h + 1}:00","{price}","EUR"\n' for h, price in hours)
        for start, cost in [("2024-10-27 00:00", 10), ("2024-10-27 01:00", -100), ("2024-10-27 02:00", 1000)]:
            self.assertEqual(self.cost(OLDER.format("CET/CEST") + rows, start, 1), cost)

    def test_a_marked_hour_needs_no_order(self):
        hours = [("02:00:00 (CET)", 7), ("02:00:00 (CEST)", 30), ("03:00:00", 0)]
        rows = "".join(f"26/10/2025 {h} - 26/10/2025 04:00:00,BZN|BE,,{price}\n" for h, price in hours)
        self.assertEqual(self.cost(NEWER + rows, "2025-10-26 00:00", 1), 30)

    def test_the_hour_that_spring_skips_leaves_no_gap(self):
        hours = [(1, 1), (2, ""), (3, 20), (4, 300)]
        rows = "".join(f'"31.03.2024 0{h}:00 - 31.03.2024 0{h + 1}:00","{price}","EUR"\n' for h, price in hours)
        self.assertEqual(self.cost(OLDER.format("CET") + rows, "2024-03-31", 2), 21)
        self.assertEqual(self.said, "")
        self.assertRegex(self.refused_prices(OLDER.format("CET") + rows.replace('""', "5")), "p.csv:3: .*in spring")

    def test_a_download_with_two_series_is_refused(self):
        period = "01/02/2025 00:00:00 - 01/02/2025 01:00:00"
        auctions = f"{NEWER}{period},BZN|AT,Sequence 1,5\n{period},BZN|AT,Sequence 2,6\n"
        self.assertRegex(self.refused_prices(auctions), "p.csv:3: .* is 6, .* has 5 .*2025-01-31T23:00:00 UTC")
        areas = f"{NEWER}{period},BZN|AT,,5\n{period.replace('01/02', '02/02')},BZN|CH,,6\n"
        self.assertRegex(self.refused_prices(areas), "p.csv:3: Area .*one area")

    def test_a_british_download_gives_its_actual_values(self):
        header = "Index;Forecast Carbon Intensity (gCO2/kWh);Actual Carbon Intensity (gCO2/kWh);Datetime (UTC)\n"
        rows = "low;1;80;2023-06-01T10:00Z\nlow;2;40;2023-06-01T10:30Z\nlow;3;9;2023-06-01T11:00Z\n"
        self.write("c.csv", header + rows + "low;4;;2023-06-01T11:30Z\n")
        self.prepare("2023-06-01 10:00", carbonTracePath="c.csv")
        self.assertAlmostEqual(self.figure("carbon_operational_kg"), 0.06)
        self.assertIn("c.csv:5: skipped 1 row without a value", self.said)

    def test_a_repeated_row_counts_once_and_a_second_value_is_refused(self):
        rows = "timestamp,price_per_mwh\n2024-01-01 01:00,4\n2024-01-01 00:00,3\n2024-01-01T02:00+01:00,"
        self.assertEqual(self.cost(rows + "4\n2024-01-01 02:00,0\n", "2024-01-01", 2), 7)
        self.assertIn("p.csv:4: price_per_mwh is 5, but an earlier row has 4", self.refused_prices(rows + "5\n"))
        stored = {"timestamp": [0, 5, 0], "price_per_kwh": [1, 2, 3]}
        self.assertIn("for the same time", self.refused_prices(stored, "p.parquet"))

    def test_bare_times_in_another_unit_are_refused(self):
        for times, cause in [
            ([1_600_000_000, 1_600_000_900], "seconds since 1970"),
            ([45_292.5, 45_292.75], "spreadsheet's count of days"),
            ([45_292, 45_293], "spreadsheet's count of days"),
            ([20240101, 20240102], "date without its marks"),
            ([202401010000, 202401012345], "date without its marks"),
        ]:
            text = "timestamp,price_per_kwh\n" + "".join(f"{time},1\n" for time in times)
            self.assertRegex(self.refused_prices(text), f"p.csv:2: timestamp .*{cause}")
            self.assertIn(cause, self.refused_prices({"timestamp": times, "price_per_kwh": [1, 2]}, "p.parquet"))

    def test_submissions_in_seconds_are_refused_in_parquet_too(self):
        self.prepare(workload={"pathToFile": "q", "memoryUnit": "MiB"})
        ones = dict.fromkeys(["cpu_count", "cpu_capacity", "mem_capacity"], [1, 1])
        self.write("q/tasks.parquet", {"id": [1, 2], "submission_time": [1_600_000_000, 1_600_000_060], **ones})
        self.write("q/fragments.parquet", {"id": [1, 2], "duration": [9, 9], "cpu_usage": [1, 1]})
        self.assertRegex(self.refusal("validate", "e.json"), "submission_time .*seconds since 1970")

    def test_milliseconds_of_the_first_minute_and_dates_of_1970_are_taken(self):
        for start in (60_000, "1970-01-01 00:00:45.292", "1970-01-20"):
            self.prepare(start)
            self.assertEqual(self.figure("makespan_s"), 3600)

    def test_failures_in_a_spreadsheets_days_are_refused(self):
        self.write("f.csv", "failure_interval,failure_duration,failure_intensity\n3600000,0.25,1\n")
        self.prepare(experiment={"failureModels": [{"type": "trace-based", "pathToFile": "f.csv"}]})
        self.assertRegex(self.refusal("validate", "e.json"), "f.csv:2: failure_duration is 0.25.*spreadsheet's days")

    def test_a_history_with_dates_as_numbers_is_refused(self):
        metrics = ("metrics", "h.csv", "--chunk-size", 1, "--chunk-unit", "month", "--json")
        header = "name,submit,start,finish\nx_20000101_m_1_SIM,"
        for times, cause in [
            ("45728.41,45728.42,45728.46", "spreadsheet's count of days"),
            ("45728,45728,45729", "spreadsheet's count of days"),
            ("202503121000,202503121005,202503121105", "date without its marks"),
        ]:
            self.write("h.csv", header + times)
            self.assertRegex(self.refusal(*metrics), f"h.csv:2: submit .*{cause}")
        self.write("h.csv", header + "45728.5,45728.5,49328.5")
        self.assertAlmostEqual(json.loads(self.rackcast(*metrics).stdout)["SYPD"], 2)

    def test_an_experiment_takes_the_dates_of_a_table(self):
        noon_ms = datetime(2025, 3, 13, 12, tzinfo=UTC).timestamp() * 1000
        for date in ("13 Mar 2025 1:00 PM +01", "13.03.2025 12:00", "2025/3/13 07:00 -0500", "2025-03-13-12:00"):
            self.prepare(workload={"submissionTime": date})
            self.figure("makespan_s")
            self.assertEqual(self.table("output/e/raw-output/0/seed=0/job.parquet")["submission_time"], [noon_ms])

    def test_a_task_may_be_called_total(self):
        self.prepare()
        self.write("w/tasks.csv", f"{TASKS},parents\na,0,1,1000,1,\nb,0,2,2000,1,\ntotal,0,3,3000,1,a b\n")
        self.write("w/fragments.csv", "id,duration,cpu_usage\na,1000,1\nb,1000,1\ntotal,2000,1\n")
        self.assertEqual(self.figure("makespan_s"), 3)

    def test_a_slip_in_an_optional_column_is_refused(self):
        self.prepare()
        self.write("w/tasks.csv", f"{TASKS},nodeCount\n1,0,1,1,1,4\n")
        self.assertIn("did you mean node_count?", self.refusal("validate", "e.json"))

    def test_only_the_columns_that_are_read_must_be_utf8(self):
        self.prepare()
        self.write("w/tasks.csv", f"{TASKS},remark\n1,0,1,1000,1,caf\xe9\n".encode("latin-1"))
        self.assertEqual(self.figure("makespan_s"), 3600)
        self.write("w/tasks.csv", f"{TASKS},name\n\n1,0,1,1000,1,caf\xe9\n".encode("latin-1"))
        self.assertIn(r'tasks.csv:3: name is "caf\xE9"; it is not UTF-8', self.refusal("validate", "e.json"))
        times = "2025-01-01T00:00:00|2025-01-01T00:00:00|2025-01-01T01:00:00"
        log = f"JobID|Submit|Start|End|Elapsed|NNodes|NCPUS|Partition\n1|{times}|01:00:00|1|4|gro\xdf\n"
        self.write("jobs.txt", log.encode("latin-1"))
        message = self.refusal("import", "sacct", "jobs.txt", "-o", "log", "--core-speed", 1000)
        self.assertRegex(message, "jobs.txt:2: Partition .*not UTF-8")

    def test_another_encoding_is_refused_with_its_line(self):
        for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
            message = self.refused_prices("timestamp,price_per_kwh\n0,1\n".encode(encoding))
            self.assertRegex(message, "p.csv:1: .*save the file as UTF-8")
        self.write("e.json", '{\r\n"name":\r"Z\xfcrich"}'.encode("latin-1"))
        self.assertIn("e.json:3: the line is not UTF-8", self.refusal("validate", "e.json"))


if __name__ == "__main__":
    unittest.main()
