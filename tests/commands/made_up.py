"""Stands in for what a reader of the manual has and a test has not. The pages call it as `made_up NAME`."""

import heapq
import random
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

NEW_YEAR = 1_735_689_600
CHUNKS = range(1, 4)


def stamp(seconds):
    return datetime.fromtimestamp(NEW_YEAR + seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")


def sacct(*options):
    """Slurm's accounting of three chunks, in the columns asked for."""
    names = next(value for option, value in zip(options, options[1:], strict=False) if option in ("-o", "--format"))
    separator = "|" if {"-P", "--parsable2"} & set(options) else " "
    print(separator.join(names.split(",")))
    for chunk in CHUNKS:
        submit = 4000 * chunk
        job = {
            "JobID": str(chunk),
            "JobName": f"a000_20000101_fc0_{chunk}_SIM",
            "User": "u1",
            "Account": "climate",
            "QOS": "normal",
            "Priority": "1000",
            "Reservation": "",
            "Constraints": "",
            "Partition": "main",
            "State": "COMPLETED",
            "Submit": stamp(submit),
            "Eligible": stamp(submit),
            "Start": stamp(submit + 100),
            "End": stamp(submit + 3700),
            "Elapsed": "01:00:00",
            "Timelimit": "02:00:00",
            "TotalCPU": "4-00:00:00",
            "NNodes": "2",
            "NCPUS": "128",
            "ReqMem": "256G",
            "AllocTRES": "cpu=128,mem=256G,node=2",
            "ConsumedEnergyRaw": "3600000",
        }
        print(separator.join(job[name] for name in names.split(",")))


def sacctmgr(*options):
    """A dump with the columns asked for, and no rows."""
    columns = next(option for option in options if option.startswith("format="))
    print(columns.removeprefix("format=").replace(",", "|"))


def slurm_log(jobs=600, nodes=16, most_per_user=None, priorities=False, most_delay_s=0):
    """The sacct text of a crowded site. Each job takes a node of 32 cores, and jobs start by priority, then in order.

    Users submit in bursts. With `priorities`, the log has that column, and the jobs of u5 and u6 go first. A job starts
    up to `most_delay_s` after it got its node.
    """
    draw = random.Random(1)
    arrivals, now = [], 0
    while len(arrivals) < jobs:
        user = draw.randrange(1, 7)
        arrivals += [(now + offset, user, draw.randrange(1800, 9000)) for offset in range(draw.randrange(4, 20))]
        now += draw.randrange(100, 9000)
    coming = [(number, *job) for number, job in enumerate(arrivals[:jobs], 1)]
    queue, running, rows = [], [], {}
    while coming or queue:
        now = min([end for end, _ in running[:1]] + [job[1] for job in coming[:1]])
        while running and running[0][0] == now:
            heapq.heappop(running)
        while coming and coming[0][1] == now:
            queue.append(coming.pop(0))
        for job in sorted(queue, key=lambda job: priorities and job[2] < 5):
            number, submit, user, length = job
            if len(running) == nodes or sum(owner == user for _, owner in running) == most_per_user:
                continue
            queue.remove(job)
            start = now + draw.randint(0, most_delay_s)
            heapq.heappush(running, (start + length, user))
            times = f"{stamp(submit)}|{stamp(start)}|{stamp(start + length)}"
            priority = f"|{100 if user < 5 else 200}" if priorities else ""
            rows[number] = (
                f"{number}|u{user}|a{user % 2}|main|normal|{times}|1|32|03:00:00|{8 * length // 60}:00{priority}"
            )
    header = "JobID|User|Account|Partition|QOS|Submit|Start|End|NNodes|NCPUS|Timelimit|TotalCPU"
    return "\n".join([header + ("|Priority" if priorities else ""), *(rows[number] for number in sorted(rows))]) + "\n"


def slurm_site():
    """The files of a site of 16 nodes, where a user may run six jobs."""
    Path("jobs.txt").write_text(slurm_log(2000, most_per_user=6, most_delay_s=120))
    Path("slurm.conf").write_text(
        "NodeName=n[01-16] CPUs=32 RealMemory=128000\nPartitionName=main Nodes=ALL Default=YES\n"
    )
    Path("qos.txt").write_text("Name|MaxJobsPU\nnormal|6\n")


def database(path="job_data_a000.db"):
    """Autosubmit's history of three chunks, as its run 8."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as history, history:
        history.executescript("""
            CREATE TABLE experiment_run (run_id INTEGER PRIMARY KEY, chunk_unit, chunk_size, metadata);
            INSERT INTO experiment_run VALUES (8, 'month', 1, '');
            CREATE TABLE job_data (id INTEGER PRIMARY KEY, job_name, chunk, submit, start, finish, job_id,
                section DEFAULT 'SIM', member DEFAULT 'fc0', date DEFAULT '2000-01-01 00:00:00', ncpus DEFAULT 128,
                status DEFAULT 'COMPLETED', energy DEFAULT 3600000, run_id DEFAULT 8, last DEFAULT 1,
                platform DEFAULT 'hpc')""")
        for chunk in CHUNKS:
            submit = NEW_YEAR + 4000 * chunk
            history.execute(
                "INSERT INTO job_data (job_name, chunk, submit, start, finish, job_id) VALUES (?, ?, ?, ?, ?, ?)",
                (f"a000_20000101_fc0_{chunk}_SIM", chunk, submit, submit + 100, submit + 3700, chunk),
            )


def climate_workload(folder):
    """Three chunks as tasks to simulate."""
    tasks = [f"{chunk},SIM,{stamp(4000 * chunk)},32,80000,1024\n" for chunk in CHUNKS]
    fragments = [f"{chunk},3600000,80000\n" for chunk in CHUNKS]
    Path(folder).mkdir()
    Path(folder, "tasks.csv").write_text(
        "id,name,submission_time,cpu_count,cpu_capacity,mem_capacity\n" + "".join(tasks)
    )
    Path(folder, "fragments.csv").write_text("id,duration,cpu_usage\n" + "".join(fragments))


if __name__ == "__main__":
    makers = (sacct, sacctmgr, slurm_site, database, climate_workload)
    {make.__name__: make for make in makers}[sys.argv[1]](*sys.argv[2:])
