"""`rackcast metrics` on long job histories: a million jobs against sqlite3, and the growth of time with jobs."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import Bench, Command, Measurement, measure

OPTIONS = ["--chunk-size", "1", "--chunk-unit", "month", "--processors", "768", "--cf", "357000", "--pue", "1.2"]
MEMBERS = 10
SECTIONS = {"SIM": 3600, "POST": 600, "TRANSFER": 300, "CLEAN": 20}
JOB_DATA = """id INTEGER PRIMARY KEY, counter INTEGER, job_name TEXT, created TEXT, modified TEXT, submit INTEGER,
    start INTEGER, finish INTEGER, status TEXT, rowtype INTEGER, ncpus INTEGER, wallclock TEXT, qos TEXT,
    energy INTEGER, date TEXT, section TEXT, member TEXT, chunk INTEGER, last INTEGER, platform TEXT, job_id INTEGER,
    extra_data TEXT, nnodes INTEGER, run_id INTEGER, MaxRSS REAL, AveRSS REAL, out TEXT, err TEXT, rowstatus INTEGER,
    children TEXT, platform_output TEXT"""


class Job(NamedTuple):
    name: str
    section: str
    member: str
    chunk: int
    submit: int
    start: int
    finish: int
    cpus: int
    energy: int
    batch_job: int


def jobs(count: int) -> Iterator[Job]:
    """An ensemble whose members advance side by side. Four SIM jobs in a row share a wrapper."""
    for index in range(count):
        step, position = divmod(index, len(SECTIONS))
        chunk, member = divmod(step, MEMBERS)
        section, run_s = list(SECTIONS.items())[position]
        start = 1_600_000_000 + chunk * 4000 + position * 4000 + member
        wrapped_before = chunk % 4 if section == "SIM" else 0
        yield Job(
            name=f"b000_19500101_fc{member}_{chunk + 1}_{section}",
            section=section,
            member=f"fc{member}",
            chunk=chunk + 1,
            submit=start - wrapped_before * 4000 - 100,
            start=start,
            finish=start + run_s + index * 7919 % 293,
            cpus=768 if section == "SIM" else 4,
            energy=1000 * run_s + index % 1000,
            batch_job=1 + index - wrapped_before * MEMBERS * len(SECTIONS),
        )


def stamp(seconds: int, pattern: str = "%Y-%m-%dT%H:%M:%S") -> str:
    return time.strftime(pattern, time.gmtime(seconds))


def database_row(job: Job) -> tuple[object, ...]:
    at = stamp(job.start)
    slurm_answer = f"{job.batch_job} COMPLETED {job.cpus} 16 {at} {at} {at} {job.energy / 1000:.2f}K"
    return (
        *(None, 0, job.name, at, at, job.submit, job.start, job.finish, "COMPLETED", 2, job.cpus, "02:00", "default"),
        *(job.energy, "1950-01-01 00:00:00", job.section, job.member, job.chunk, 1, "HPC", job.batch_job, "", 16, 1),
        *(0.0, 0.0, "", "", 0, "", slurm_answer),
    )


def write_database(count: int, folder: Path) -> None:
    (folder / "history").unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "history")) as database, database:
        database.execute(f"CREATE TABLE job_data ({JOB_DATA})")
        marks = ", ".join("?" for _ in JOB_DATA.split(","))
        database.executemany(f"INSERT INTO job_data VALUES ({marks})", map(database_row, jobs(count)))


def write_csv(count: int, folder: Path) -> None:
    with (folder / "history").open("w") as file:
        file.write("name,submit,start,finish,ncpus,energy,wrapper\n")
        for job in jobs(count):
            file.write(f"{job.name},{job.submit},{job.start},{job.finish},{job.cpus},{job.energy},{job.batch_job}\n")


def write_sacct(count: int, folder: Path) -> None:
    with (folder / "history").open("w") as file:
        file.write("JobID|JobName|State|Submit|Start|End|NCPUS|ConsumedEnergyRaw\n")
        for index, job in enumerate(jobs(count)):
            rest = f"COMPLETED|{stamp(job.submit)}|{stamp(job.start)}|{stamp(job.finish)}|{job.cpus}|{job.energy}\n"
            file.write(f"{index}|{job.name}|{rest}{index}.batch|batch|{rest}")


def write_total_stats(count: int, folder: Path) -> None:
    (folder / "history/tmp").mkdir(parents=True, exist_ok=True)
    for job in jobs(count):
        times = " ".join(stamp(seconds, "%Y%m%d%H%M%S") for seconds in (job.submit, job.start, job.finish))
        (folder / f"history/tmp/{job.name}_TOTAL_STATS").write_text(f"{times} COMPLETED")


WRITERS: dict[str, Callable[[int, Path], None]] = {
    "database": write_database,
    "csv": write_csv,
    "sacct": write_sacct,
    "total-stats": write_total_stats,
}


def measure_unread(command: Command, folder: Path, runs: int) -> Measurement:
    """The output is made and thrown away, so that no reader of it is timed."""
    return measure(["sh", "-c", 'exec "$@" >/dev/null', "sh", *command], folder, runs=runs)


def history_folder(bench: Bench, form: str, count: int) -> Path:
    return bench.inputs(f"metrics-{form}-{count}", partial(WRITERS[form], count))


def measure_metrics(bench: Bench, folder: Path, runs: int) -> Measurement:
    return measure_unread([bench.program, "metrics", "history", "--json", *OPTIONS], folder, runs)


def million_jobs(bench: Bench, name: str) -> None:
    folder = history_folder(bench, "database", 1_000_000)
    ours = measure_metrics(bench, folder, runs=3)
    bench.show(name, ours)
    bench.at_most(name, "peak memory", ours.peak_mb, 1000, " MB")
    # The system's own sqlite3, not that of the build environment.
    system_sqlite = shutil.which("sqlite3", path="/usr/bin:/bin")
    if not system_sqlite:
        print(f"{name}: the comparison is skipped, because the system's sqlite3 is not installed")
        return
    theirs = measure_unread([system_sqlite, "-readonly", "history", "SELECT * FROM job_data"], folder, runs=3)
    bench.show(name, theirs, "sqlite3")
    bench.at_most(name, "time against sqlite3 printing the rows", ours.wall_s / theirs.wall_s, 3, "x")


def growth(bench: Bench, name: str, form: str) -> None:
    results = {}
    for count in (1000, 10_000, 100_000):
        results[count] = measure_metrics(bench, history_folder(bench, form, count), runs=5)
        bench.show(f"{name} {count:,}", results[count])
    for count in (10_000, 100_000):
        ratio = results[count].wall_s / results[count // 10].wall_s
        bench.at_most(name, f"time for {count:,} jobs against {count // 10:,}", ratio, 12, "x")


def run(bench: Bench) -> None:
    if bench.wants("metrics-million"):
        million_jobs(bench, "metrics-million")
    for form in WRITERS:
        # That one writes 111,000 files.
        if bench.wants(f"metrics-{form}", only_when_named=form == "total-stats"):
            growth(bench, f"metrics-{form}", form)
