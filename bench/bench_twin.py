"""A whole `rackcast twin` on the log of each of four real sites, against one run of the largest log under EASY."""

from functools import partial

import bench_capacity
from measure import SHARED, Bench, Command

SITES = ("micro", "crowded", "curie", "saliksik")


def twin_command(bench: Bench, site: str) -> Command:
    files = SHARED / "data/slurm" / site
    dumps = [f"--{file.stem}={file}" for file in files.glob("*.txt") if file.stem != "jobs"]
    inputs: Command = [next(files.glob("jobs.txt*")), "--conf", files / "slurm.conf", *dumps]
    return [bench.program, "twin", *inputs, "--core-speed", 2000, "-o", f"twin-{site}"]


def run(bench: Bench) -> None:
    for site in SITES:
        if bench.wants(name := f"twin-{site}") and bench.has_shared(name):
            folder = bench.inputs("capacity", partial(bench_capacity.make_inputs, bench))
            bench_capacity.compare_with_easy(bench, name, folder, twin_command(bench, site), 100)
