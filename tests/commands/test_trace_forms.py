"""However a Parquet trace is stored, a run gives the result of the tidy one, or a refusal that names the cause."""

import shutil
import unittest
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from harness import CommandTest

START_MS = 1_709_251_200_000
TASKS = pa.table(
    {
        "id": pa.array([3, 1, 2], pa.int32()),
        "submission_time": pa.array([START_MS + 86_400_000, START_MS, START_MS], pa.timestamp("ms")),
        "cpu_count": pa.array([1, 2, 1], pa.int32()),
        "cpu_capacity": [1000.5, 2000.0, 500.25],
        "mem_capacity": [1024, 2048, 512],
        "parents": pa.array([[2, 1], [], [1]], pa.list_(pa.int32())),
    }
)
FRAGMENTS = pa.table(
    {
        "id": pa.array([1, 1, 2, 3, 1], pa.int32()),
        "duration": [60_000, 120_000, 30_000, 90_000, 1000],
        "cpu_usage": [1000.5, 0.0, 250.25, 1000.0, 500.0],
    }
)
CARBON = pa.table(
    {"timestamp": pa.array([START_MS, START_MS + 100_000], pa.timestamp("ms")), "carbon_intensity": [100.1, 300.7]}
)
TIDY = {"w/tasks.parquet": TASKS, "w/fragments.parquet": FRAGMENTS, "carbon.parquet": CARBON}


def changed(table, **columns):
    """Each column is cast to a type, replaced by values, or dropped by None."""
    merged = dict(zip(table.column_names, table.columns, strict=True))
    for name, change in columns.items():
        merged[name] = merged[name].cast(change) if isinstance(change, pa.DataType) else change
    return pa.table({name: values for name, values in merged.items() if values is not None})


def decimals(column, kind):
    return pa.array([Decimal(str(value)) for value in column.to_pylist()], kind)


class TraceForms(CommandTest):
    def setUp(self):
        super().setUp()
        host = {
            "cpu": {"coreCount": 4, "coreSpeed": 1000},
            "memory": {"memorySize": 8192},
            "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 200},
        }
        cluster = {"hosts": [host], "powerSource": {"carbonTracePath": "carbon.parquet"}}
        self.write("topology.json", {"clusters": [cluster]})
        workload = {"pathToFile": "w", "type": "ComputeWorkload", "memoryUnit": "MiB"}
        experiment = {"name": "e", "topologies": [{"pathToFile": "topology.json"}], "workloads": [workload]}
        self.write("experiment.json", {**experiment, "exportModels": [{"exportInterval": 3600}]})

    def store(self, tasks=TASKS, fragments=FRAGMENTS, carbon=CARBON, **options):
        """A list of tables becomes a folder of parts."""
        shutil.rmtree(self.folder / "w", ignore_errors=True)
        for name, table in zip(TIDY, (tasks, fragments, carbon), strict=True):
            if isinstance(table, list):
                self.write(f"{name}/_SUCCESS", "")
                for number, part in enumerate(table):
                    pq.write_table(part, self.folder / name / f"part-{number}.parquet", **options)
            else:
                pq.write_table(table, self.write(name, b""), **options)

    def result(self):
        self.assertEqual(self.rackcast("run", "experiment.json").stderr, "")
        folder = "output/e/raw-output/0/seed=0"
        return [self.table(f"{folder}/{name}.parquet") for name in ("task", "powerSource")]

    def assert_like_tidy(self, forms):
        self.store()
        tidy = self.result()
        self.assertEqual(set(tidy[0]["task_id"]), {1, 2, 3})
        for number, form in enumerate(forms):
            with self.subTest(number):
                self.store(**form)
                self.assertEqual(self.result(), tidy)

    def test_codecs_and_encodings(self):
        encodings = {"id": "DELTA_BINARY_PACKED", "cpu_usage": "BYTE_STREAM_SPLIT", "duration": "DELTA_BINARY_PACKED"}
        self.assert_like_tidy(
            [
                *({"compression": codec} for codec in ("none", "gzip", "zstd", "brotli", "lz4")),
                {"data_page_version": "2.0", "use_dictionary": False, "column_encoding": encodings},
                {"row_group_size": 2, "data_page_size": 1, "write_batch_size": 1, "write_page_checksum": True},
                {"use_deprecated_int96_timestamps": True, "use_compliant_nested_type": False},
            ]
        )

    def test_numbers(self):
        wide, narrow = pa.decimal128(38, 18), pa.decimal128(9, 2)
        self.assert_like_tidy(
            [
                {
                    "tasks": changed(
                        TASKS,
                        id=pa.uint8(),
                        cpu_count=pa.float16(),
                        cpu_capacity=pa.float32(),
                        mem_capacity=pa.uint64(),
                    ),
                    "fragments": changed(FRAGMENTS, id=pa.float64(), duration=pa.int32(), cpu_usage=pa.float32()),
                },
                {
                    "tasks": changed(
                        TASKS, id=wide, cpu_capacity=decimals(TASKS["cpu_capacity"], pa.decimal256(70, 60))
                    ),
                    "fragments": changed(FRAGMENTS, duration=[60_000.9, 120_000, 30_000.5, 90_000, 1000]),
                    "carbon": changed(CARBON, carbon_intensity=decimals(CARBON["carbon_intensity"], wide)),
                },
                {
                    "carbon": changed(CARBON, carbon_intensity=decimals(CARBON["carbon_intensity"], narrow)),
                    "store_decimal_as_integer": True,
                },
                {
                    "tasks": changed(TASKS, id=pa.string(), parents=pa.list_(pa.string())),
                    "fragments": changed(FRAGMENTS, id=FRAGMENTS["id"].cast(pa.string()).dictionary_encode()),
                    "data_page_size": 1,
                    "write_batch_size": 1,
                },
            ]
        )

    def test_times_and_durations(self):
        timedeltas = FRAGMENTS["duration"].cast(pa.duration("ms"))
        forms = [
            {
                "tasks": changed(TASKS, submission_time=kind),
                "fragments": changed(FRAGMENTS, duration=timedeltas.cast(pa.duration(unit))),
            }
            for unit, kind in [
                ("s", pa.date32()),
                ("ms", pa.int64()),
                ("us", pa.timestamp("ns")),
                ("ns", pa.timestamp("us", "+09:00")),
            ]
        ]
        self.assert_like_tidy(forms)

    def test_a_time_of_day_is_a_duration(self):
        ms = FRAGMENTS["duration"].cast(pa.int32()).cast(pa.time32("ms"))
        kinds = (pa.time32("ms"), pa.time64("us"), pa.time64("ns"))
        self.assert_like_tidy([{"fragments": changed(FRAGMENTS, duration=ms.cast(kind))} for kind in kinds])

    def test_the_older_types_of_format_version_1(self):
        tasks = changed(TASKS, id=pa.uint16(), submission_time=pa.timestamp("us"), mem_capacity=pa.uint32())
        self.assert_like_tidy([{"tasks": tasks, "version": "1.0", "store_schema": False}])

    def test_an_id_that_is_a_uuid_names_its_task(self):
        def uuids(table):
            return pa.array([UUID(int=2**127 + number).bytes for number in table["id"].to_pylist()], pa.uuid())

        self.store(changed(TASKS, id=uuids(TASKS), parents=None), changed(FRAGMENTS, id=uuids(FRAGMENTS)))
        self.assertEqual(set(self.result()[0]["task_name"]), {str(UUID(int=2**127 + number)) for number in (1, 2, 3)})

    def test_nulls_lists_and_parts(self):
        nothing = pa.nulls(3)
        holes = {
            "gpu_count": [None, 0.0, float("nan")],
            "deadline": nothing,
            "name": nothing,
            "deferrable": [None, False, None],
        }
        self.assert_like_tidy(
            [
                {
                    "tasks": changed(TASKS, **holes, other=[{"a": [1]}, None, {"a": []}]),
                    "fragments": changed(FRAGMENTS, gpu_usage=[None, 0.0, None, float("nan"), -0.0]),
                },
                {"tasks": changed(TASKS, parents=pa.array([[1, None, 2], None, [1]], pa.large_list(pa.float64())))},
                {"tasks": changed(TASKS, parents=[[], [], []], children=[None, [2, 3], [3]])},
                {
                    "tasks": [TASKS[:1], changed(TASKS[1:2], parents=pa.nulls(1), id=pa.float64()), TASKS[2:]],
                    "fragments": [
                        FRAGMENTS[:1],
                        FRAGMENTS[:0],
                        changed(FRAGMENTS[1:], id=pa.string(), gpu_usage=[0] * 4),
                    ],
                },
            ]
        )

    def test_refusals(self):
        for form, pattern in [
            (
                {"tasks": changed(TASKS, cpu_count=None, mem_capacity=None)},
                "cpu_count is missing.*\n.*mem_capacity is missing",
            ),
            ({"tasks": changed(TASKS, id=pa.array([1, 2, 2**64 - 1], pa.uint64()))}, "row 3: id is 1844674407"),
            ({"tasks": changed(TASKS, cpu_count=pa.array([1, 2**31, 1], pa.uint32()))}, "task 1 is 2147483648"),
            (
                {"tasks": changed(TASKS, submission_time=pa.array(pd.period_range("2024-01-01", periods=3, freq="h")))},
                "submission_time holds pandas periods",
            ),
            ({"tasks": changed(TASKS, id=["a", None, "c"])}, "row 2: id is empty"),
            ({"tasks": changed(TASKS, cpu_count=[[1], [1], [1]])}, "cpu_count holds lists"),
            ({"tasks": changed(TASKS, cpu_count=[{"a": 1}] * 3)}, "cpu_count holds neither"),
            ({"tasks": changed(TASKS, duration=TASKS["submission_time"])}, "duration of task 3 is a timestamp"),
            ({"tasks": TASKS.append_column("cpu_count", TASKS["id"])}, "two columns are called cpu_count"),
            ({"fragments": changed(FRAGMENTS, id=["1", "1", None, "3", "1"])}, "fragments.parquet: row 3: id is empty"),
            ({"fragments": changed(FRAGMENTS, cpu_usage=pa.nulls(5))}, "row 1: cpu_usage of task 1 is empty"),
            ({"fragments": changed(FRAGMENTS, cpu_usage=pa.string())}, 'cpu_usage of task 1 is the text "1000.5"'),
            ({"fragments": changed(FRAGMENTS, gpu_usage=[0, 0, float("inf"), 0, 0])}, "gpu_usage of task 2 is inf"),
            ({"fragments": [FRAGMENTS[:2], changed(FRAGMENTS[2:], duration=None)]}, "part-1.parquet: row 1: duration"),
            ({"carbon": changed(CARBON, timestamp=[0, START_MS * 1000])}, "carbon.parquet: row 2: timestamp"),
        ]:
            with self.subTest(pattern):
                self.store(**form)
                self.assertRegex(self.refusal("run", "experiment.json"), pattern)
                self.assertFalse(list(self.folder.glob("output/**/*.parquet")))

    def test_a_page_that_fails_its_checksum(self):
        self.store(compression="none", use_dictionary=False, write_statistics=False, write_page_checksum=True)
        path = self.folder / "w/fragments.parquet"
        path.write_bytes(path.read_bytes().replace((90_000).to_bytes(8, "little"), (90_001).to_bytes(8, "little")))
        self.assertIn("fragments.parquet: the Parquet file is damaged", self.refusal("run", "experiment.json"))


if __name__ == "__main__":
    unittest.main()
