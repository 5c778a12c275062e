"""Writes two made-up inputs into the current folder: four weeks of a centre's job log, and its tariff."""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2025, 3, 3, tzinfo=UTC)  # A Monday.
HOURS = [START + timedelta(hours=hour) for hour in range(28 * 24)]
NODES = 64
CORES_PER_NODE = 32


def is_working_time(hour: datetime) -> bool:
    return hour.weekday() < 5 and 8 <= hour.hour < 18


def job_log() -> str:
    """In the Standard Workload Format. Users submit mostly by day, and ask for more time than they need."""
    draws = random.Random(1)
    lines = [
        f"; UnixStartTime: {START.timestamp():.0f}",
        f"; MaxNodes: {NODES}",
        f"; MaxProcs: {NODES * CORES_PER_NODE}",
    ]
    minutes = (hour + timedelta(minutes=minute) for hour in HOURS for minute in range(60))
    submissions = [minute for minute in minutes if draws.random() < (0.12 if is_working_time(minute) else 0.015)]
    for number, submission in enumerate(submissions, 1):
        at_s = (submission - START).total_seconds()
        cores = CORES_PER_NODE * 2 ** int(6 * draws.random() ** 2)
        run_s = int(120 * 240 ** draws.random())
        cpu_s = int(run_s * (0.6 + 0.4 * draws.random()))
        limit_s = 3600 * (1 + int(run_s * (1 + 2 * draws.random()) / 3600))
        lines.append(f"{number} {at_s:.0f} -1 {run_s} {cores} {cpu_s} -1 {cores} {limit_s} -1 1 -1 -1 -1 -1 -1 -1 -1")
    return "\n".join(lines) + "\n"


def tariff() -> str:
    rows = [f"{hour:%Y-%m-%d %H:%M:%S},{0.22 if is_working_time(hour) else 0.12}\n" for hour in HOURS]
    return "timestamp,price_per_kwh\n" + "".join(rows)


if __name__ == "__main__":
    Path("jobs.swf").write_text(job_log())
    Path("tariff.csv").write_text(tariff())
