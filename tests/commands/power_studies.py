"""Writes the small studies that the tests of GPU caps, power budgets and shifted starts run."""

import pyarrow.parquet as pq
from harness import CommandTest

SECOND, HOUR, DAY = 1000, 3_600_000, 86_400_000
START = 1_740_787_200_000


def linear(idle_w, max_w):
    return {"modelType": "linear", "idlePower": idle_w, "maxPower": max_w}


def nodes(count, cores=1, **keys):
    hardware = {"cpu": {"coreCount": cores, "coreSpeed": 1000}, "memory": {"memorySize": "1 TiB"}}
    return {"count": count, **hardware, "cpuPowerModel": linear(100, 200), **keys}


def gpu_nodes(count, model, cap, gpus=1, gpu_cores=1, cpu_w=100):
    return nodes(
        count,
        cpuPowerModel={"modelType": "constant", "power": cpu_w},
        gpu={"count": gpus, "coreCount": gpu_cores, "coreSpeed": 1000 / gpu_cores},
        gpuPowerModel=model,
        gpuPowerCap=cap,
    )


def task(length, at=0, **columns):
    """`cpu_usage` and `gpu_usage` go to its one fragment."""
    return {"submission_time": START + at, "duration": length, **columns}


class PowerStudy(CommandTest):
    def write_tasks(self, tasks):
        usual = {"cpu_count": 1, "cpu_capacity": 1000, "mem_capacity": 1, "cpu_usage": 1000.0, "gpu_usage": 0.0}
        rows = [{"id": number, **usual, **row} for number, row in enumerate(tasks, 1)]
        columns = {name: [row.get(name) for row in rows] for name in sorted(set().union(*rows))}
        usages = {name: columns.pop(name) for name in ("cpu_usage", "gpu_usage")}
        self.write("tasks/fragments.parquet", {"id": columns["id"], "duration": columns["duration"], **usages})
        self.write("tasks/tasks.parquet", columns)

    def write_hourly(self, name, column, values, first_hour=0):
        rows = [f"{START + hour * HOUR},{value}\n" for hour, value in enumerate(values, first_hour)]
        self.write(name, f"timestamp,{column}\n" + "".join(rows))

    def study(self, hosts, source=None, policies=({},), scaling="NoDelay", topology=None, **keys):
        cluster = {"name": "main", "hosts": [hosts], "powerSource": source or {}}
        self.write("topology.json", topology or {"clusters": [cluster]})
        experiment = {
            "name": "power",
            "topologies": [{"pathToFile": "topology.json"}],
            "workloads": [
                {"type": "ComputeWorkload", "pathToFile": "tasks", "scalingPolicy": scaling, "memoryUnit": "MiB"}
            ],
            "allocationPolicies": [{"type": "batch", **policy} for policy in policies],
            "exportModels": [{"filesToExport": ["job"]}],
        }
        return self.write("experiment.json", experiment | keys)

    def warnings_of(self, *arguments, **keys):
        return self.rackcast("run", self.study(*arguments, **keys), "--no-report").stderr

    def refusal_of(self, *arguments, **keys):
        return self.refusal("validate", self.study(*arguments, **keys))

    def job_column(self, name, scenario=0):
        file = self.folder / f"output/power/raw-output/{scenario}/seed=0/job.parquet"
        return pq.read_table(file).sort_by("task_id")[name].to_pylist()

    def times(self, name, scenario=0, unit=HOUR):
        return [None if time is None else (time - START) / unit for time in self.job_column(name, scenario)]

    def figure(self, name):
        return self.table("output/power/summary.parquet")[name]
