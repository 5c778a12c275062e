"""Tables as pandas, Spark, Dask and polars save them are read rightly, and ours suit older readers."""

import base64
import json
import resource
import shutil
import subprocess
import unittest
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from harness import PROGRAM, SANITIZERS, CommandTest

MINUTE_MS = 60_000
NOON = pd.Timestamp("2025-05-05 12:00")
SPARK_KEY = "org.apache.spark.sql.parquet.row.metadata"


def tasks_of(ids, **columns):
    usual = {"id": ids, "submission_time": NOON, "cpu_count": 1, "cpu_capacity": 1000.0, "mem_capacity": 1024}
    return pd.DataFrame(usual | columns)


def fragments_of(ids, **columns):
    """The first fragment lasts one minute, the second two, and so on."""
    durations = [MINUTE_MS * (row + 1) for row in range(len(ids))]
    return pd.DataFrame({"id": ids, "duration": durations, "cpu_usage": 1000.0} | columns)


class WorkloadTest(CommandTest):
    def setUp(self):
        super().setUp()
        host = {
            "cpu": {"coreCount": 16, "coreSpeed": 1000},
            "memory": {"memorySize": 40_000_000},
            "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 200},
        }
        self.write("t.json", {"clusters": [{"name": "big fat", "hosts": [host]}]})
        experiment = {"name": "e", "topologies": [{"pathToFile": "t.json"}], "exportModels": [{"exportInterval": 60}]}
        self.write("e.json", experiment | {"workloads": [{"type": "ComputeWorkload", "pathToFile": "w"}]})

    def store(self, tasks, fragments, **task_options):
        shutil.rmtree(self.folder / "w", ignore_errors=True)
        (self.folder / "w").mkdir()
        tasks.to_parquet(self.folder / "w/tasks.parquet", **task_options)
        fragments.to_parquet(self.folder / "w/fragments.parquet")

    def store_partitioned(self, name, frame, keys):
        """As with pandas' partition_cols, each part has the notes of the whole table. Here a part has one row."""
        table = pa.Table.from_pandas(frame)
        folder = self.folder / "w" / name
        shutil.rmtree(folder, ignore_errors=True)
        for row in range(table.num_rows):
            texts = {key: table[key].cast(pa.string())[row].as_py() or "__HIVE_DEFAULT_PARTITION__" for key in keys}
            steps = [f"{key}={quote(text, safe='')}" for key, text in texts.items()]
            path = self.write(folder.joinpath(*steps, f"part-{row}.parquet"), b"")
            pq.write_table(table.slice(row, 1).drop_columns(keys), path)

    def samples(self):
        self.rackcast("run", "e.json", "--no-report")
        return pd.DataFrame(self.table("output/e/raw-output/0/seed=0/task.parquet"))

    def by_task(self, column):
        return self.samples().groupby("task_id")[column].max().to_dict()

    def end_minutes(self):
        return {task: end_ms / MINUTE_MS for task, end_ms in self.by_task("finish_time").items()}

    def assert_refused(self, pattern):
        self.assertRegex(self.refusal("validate", "e.json"), pattern)


class OtherWriters(WorkloadTest):
    def test_an_index_that_is_only_a_range_counts_on_through_the_row_groups(self):
        tasks = tasks_of([0] * 5).drop(columns="id").set_axis(pd.RangeIndex(50, 2, -10, name="id"))
        self.store(tasks, fragments_of([10, 20, 30, 40, 50]), row_group_size=2)
        self.assertNotIn("id", pq.read_schema(self.folder / "w/tasks.parquet").names)
        self.assertEqual(self.end_minutes(), {10: 1, 20: 2, 30: 3, 40: 4, 50: 5})

    def test_a_range_of_the_whole_table_in_each_part_is_refused(self):
        tasks = tasks_of([0] * 3, rack=["a", "b", "a"]).drop(columns="id").rename_axis("id")
        self.store_partitioned("tasks.parquet", tasks, ["rack"])
        self.write("w/fragments.parquet", fragments_of([0, 1, 2]))
        self.assert_refused(r"rack=a.*the column id is an index .*reset_index\(\)")

    def test_parts_and_their_folders_come_in_the_order_of_their_numbers(self):
        self.write("w/tasks.parquet", tasks_of([1]))
        names = ["day=9/p2", "day=9/p03", "day=9/p10", "day=10/p1"]
        for number, name in enumerate(names, 1):
            part = {"id": [1], "duration": [MINUTE_MS], "cpu_usage": [100.0 * number]}
            self.write(f"w/fragments.parquet/{name}.parquet", part)
        self.assertEqual(self.samples().cpu_demand.tolist()[:4], [100, 200, 300, 400])

    def test_the_names_of_folders_are_columns(self):
        columns = {
            "cpu_count": [2, 12, 2],
            "cpu_capacity": [1500.5, 1000.0, 1000.0],
            "name": ["a/b c", "007", None],
            "deferrable": [True, False, False],
        }
        self.store_partitioned("tasks.parquet", tasks_of([1, 2, 3], **columns), list(columns))
        self.store_partitioned("fragments.parquet", fragments_of([1, 2, 3]), ["id"])
        self.assertEqual(self.end_minutes(), {1: 1, 2: 2, 3: 3})
        self.assertEqual(self.by_task("cpu_count"), {1: 2, 2: 12, 3: 2})
        self.assertEqual(self.by_task("task_name"), {1: "a/b c", 2: "007", 3: ""})

    def test_folders_that_leave_a_doubt_are_refused(self):
        self.write("w/fragments.parquet", fragments_of([1]))
        self.store_partitioned("tasks.parquet", tasks_of([1], time_limit=pd.Timedelta(hours=1)), ["time_limit"])
        self.assert_refused("time_limit holds timedeltas, which lose their unit")
        self.store_partitioned("tasks.parquet", tasks_of([1], day=1), ["day"])
        (self.folder / "w/tasks.parquet/day=1/day=2").symlink_to("..")
        self.assert_refused('already gives the column "day"')
        self.write("w/tasks.parquet/_delta_log/0.json", {})
        self.assert_refused("tasks.parquet: this is a Delta Lake table")

    def test_a_type_that_arrow_lacks_hides_no_unit_of_another_column(self):
        table = pa.Table.from_pandas(fragments_of([1, 2], duration=pd.to_timedelta([3, 5], "min"), digest=[7, 8]))
        table = table.cast(
            pa.schema({"id": "int32", "duration": pa.duration("ns"), "cpu_usage": "float64", "digest": "int64"})
        )
        schema = table.schema.serialize().to_pybytes()
        wide = schema.replace(b"\x01\x40\0\0\0", b"\x01\x80\0\0\0")
        self.assertRaises(pa.ArrowNotImplementedError, pa.ipc.read_schema, pa.py_buffer(wide))
        self.write("w/tasks.parquet", tasks_of([1, 2]))
        for note, is_sound in (wide, True), (wide[:40], False):
            with pq.ParquetWriter(self.folder / "w/fragments.parquet", table.schema, store_schema=False) as writer:
                writer.write(table)
                writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(note)})
            if is_sound:
                self.assertEqual(self.end_minutes(), {1: 3, 2: 5})
            else:
                self.assert_refused("damaged .its Arrow schema")

    def test_spark_intervals(self):
        def store_limit(spark_type):
            self.store(tasks_of([1, 2]), fragments_of([1, 2], duration=10 * MINUTE_MS))
            table = pa.Table.from_pandas(tasks_of([1, 2], time_limit=[240_000_000, 900_000_000]))
            note = json.dumps({"type": "struct", "fields": [{"name": "time_limit", "type": spark_type}]})
            pq.write_table(table.replace_schema_metadata({SPARK_KEY: note}), self.folder / "w/tasks.parquet")

        store_limit("interval hour to minute")
        self.assertEqual(self.end_minutes(), {1: 4, 2: 10})
        store_limit("interval month")
        self.assert_refused("time_limit holds Spark intervals of months")

    def test_our_tables_have_common_codecs_and_pages_of_version_1(self):
        self.store(tasks_of([1]), fragments_of([1]))
        self.samples()
        codecs = set()
        for path in self.folder.glob("output/**/*.parquet"):
            footer = pq.read_metadata(path)
            for column in range(footer.num_columns if footer.num_rows else 0):
                chunk = footer.row_group(0).column(column)
                codecs.add(chunk.compression)
                # In Thrift, a page starts with its type, which is 0 for version 1.
                self.assertEqual(path.read_bytes()[chunk.data_page_offset :][:2], b"\x15\x00", path)
        self.assertEqual(codecs, {"SNAPPY", "ZSTD"})

    @unittest.skipIf(SANITIZERS, "the sanitizers need more address space")
    def test_a_lack_of_memory_is_not_called_damage(self):
        self.store(tasks_of([1], name="n" * 60_000_000), fragments_of([1]), compression="zstd")
        messages = set()
        for mib in range(150, 900, 30):
            done = subprocess.run(
                [PROGRAM, "validate", "e.json"],
                cwd=self.folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda mib=mib: resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20)),
            )
            messages.add(done.stderr)
            if done.returncode == 0:
                break
        self.assertIn("error: w/tasks.parquet: there is not enough memory to read it\n", messages)
        self.assertNotIn("damaged", "".join(messages))


class DoubtfulWorkloads(WorkloadTest):
    def test_a_csv_pair_beside_an_older_parquet_pair_is_refused(self):
        self.write("w/trace/meta.parquet", tasks_of([1]))
        self.write("w/trace/trace.parquet", fragments_of([1]))
        self.write("w/tasks.csv", tasks_of([2]).to_csv(index=False))
        self.write("w/fragments.csv", fragments_of([2]).to_csv(index=False))
        self.assert_refused("trace/meta.parquet and trace/trace.parquet and one in tasks.csv and fragments.csv")

    def test_only_the_layouts_of_published_traces_mean_kb(self):
        for ids, columns, mib in [
            (["41", "4711_2"], {"mem_capacity": 300_000}, 300_000),
            (["41", "42"], {"mem_capacity": 300_000, "partition": "big fat"}, 300_000),
            ([41, 42], {"mem_capacity": 18_000_000, "node_count": 1}, 18_000_000),
            (["a", "b"], {"mem_capacity": 18_000_000}, 18_000),
        ]:
            with self.subTest(ids=ids, columns=columns):
                self.store(tasks_of(ids, **columns), fragments_of(ids))
                self.assertEqual(set(self.samples().mem_capacity), {mib})

    def test_a_limit_of_0_and_a_deadline_in_1970_are_refused(self):
        tasks = tasks_of([1, 2, 3], time_limit=[None, 0, 9], deadline=[-1, -1, 3_600_000])
        self.store(tasks, fragments_of([1, 2, 3]))
        self.assert_refused("row 2: time_limit is 0 for 1 task, first 2.*\n.*row 3: deadline lies in 1970.* first 3")

    def test_tasks_without_fragments_keep_the_order_of_the_others(self):
        tasks = tasks_of([1, 2, 3, 4, 5, 6, 7], parents=[[], [], [1, 2], [3], [3, 4], [], [6]])
        self.store(tasks, fragments_of([1, 2, 5, 7]))
        self.assertEqual(self.end_minutes(), {1: 1, 2: 2, 5: 2 + 3, 7: 4})


if __name__ == "__main__":
    unittest.main()
