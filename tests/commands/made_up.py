"""Stands in for what a reader of the manual has and a test has not. The pages call it as `made_up NAME`."""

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
    {"sacct": sacct, "database": database, "climate_workload": climate_workload}[sys.argv[1]](*sys.argv[2:])
