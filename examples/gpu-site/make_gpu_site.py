"""Writes made-up inputs into the current folder: two weeks of a GPU site's jobs, its sunshine and its grid's carbon."""

import math
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2025, 6, 2, tzinfo=UTC)  # A Monday.
DAYS_OF_JOBS = 14
# The traces go on for longer, since a site that is short of power ends its jobs late.
HOURS = [START + timedelta(hours=hour) for hour in range(21 * 24)]
CPU_MHZ = 64 * 2400
GPU_MHZ = 8 * 1800
HOUR_MS = 3_600_000


def write_table(name: str, header: str, rows: list[str]) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join([header, *rows]) + "\n")


def write_jobs() -> None:
    """Jobs take whole nodes, and come mostly in working hours. Each loads its data, and then trains."""
    draws = random.Random(1)
    tasks: list[str] = []
    fragments: list[str] = []
    for minute in range(DAYS_OF_JOBS * 24 * 60):
        time = START + timedelta(minutes=minute)
        if draws.random() >= (0.135 if time.weekday() < 5 and 8 <= time.hour < 18 else 0.035):
            continue
        number = len(tasks) + 1
        nodes = 2 ** int(4 * draws.random() ** 2)
        training_ms = 1000 * int(1200 * 18 ** draws.random())
        limit_ms = HOUR_MS * math.ceil(training_ms * (1.5 + draws.random()) / HOUR_MS + 0.2)
        tasks.append(f"{number},{time:%Y-%m-%d %H:%M},{nodes},64,{CPU_MHZ},500000,8,{GPU_MHZ},{limit_ms}")
        fragments.append(f"{number},300000,{CPU_MHZ * 0.8:.0f},0")
        fragments.append(f"{number},{training_ms},{CPU_MHZ * 0.3:.0f},{GPU_MHZ * (0.75 + 0.25 * draws.random()):.0f}")
    columns = "id,submission_time,node_count,cpu_count,cpu_capacity,mem_capacity,gpu_count,gpu_capacity,time_limit"
    write_table("jobs/tasks.csv", columns, tasks)
    write_table("jobs/fragments.csv", "id,duration,cpu_usage,gpu_usage", fragments)


def write_weather() -> None:
    """Some days are overcast, and the grid is cleaner when the sun shines."""
    draws = random.Random(2)
    clearness = {hour.date(): 0.2 + 0.6 * draws.random() for hour in HOURS}
    sun = {hour: clearness[hour.date()] * max(math.sin(math.pi * (hour.hour - 4.5) / 15), 0) ** 1.5 for hour in HOURS}
    write_table("sun.csv", "timestamp,capacity_factor", [f"{hour:%Y-%m-%d %H:%M},{sun[hour]:.3f}" for hour in HOURS])
    carbon = [f"{hour:%Y-%m-%d %H:%M},{380 - 250 * sun[hour]:.0f}" for hour in HOURS]
    write_table("carbon.csv", "timestamp,carbon_intensity", carbon)


if __name__ == "__main__":
    write_jobs()
    write_weather()
