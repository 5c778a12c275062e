"""The report: its size and time to open for huge studies, and what writing it adds to each experiment."""

import json
import shutil
import statistics
import subprocess
from pathlib import Path

from bench_experiments import LONG_RUNNING, NAMES, SUMMARY_ONLY, Experiments
from measure import ROOT, Bench, Command, run_once

HOSTS = "topology.clusters[0].hosts[0].count"
STUDIES: dict[str, dict[str, object]] = {
    "24 runs": {HOSTS: {"from": 9, "to": 32, "step": 1}},
    "100,000 runs": {
        HOSTS: {"from": 13, "to": 32, "step": 1},
        "topology.clusters[0].powerSource.pue": {"from": 1, "to": 1.99, "step": 0.01},
        "topology.clusters[0].powerSource.pricePerKwh": {"from": 0.01, "to": 0.5, "step": 0.01},
    },
    "20,000 hosts": {HOSTS: [20_000]},
}


def judge_pages(bench: Bench, name: str) -> None:
    def rackcast(folder: Path, *arguments: str) -> None:
        subprocess.run([bench.program, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def make(folder: Path) -> None:
        rackcast(folder, "init", ".")
        for study, sweep in STUDIES.items():
            workload = {"type": "ComputeWorkload", "pathToFile": "workload", "memoryUnit": "MiB"}
            experiment = {"name": study, "topologies": [{"pathToFile": "topology.json"}], "workloads": [workload]}
            (folder / "study.json").write_text(json.dumps(experiment | {"sweep": sweep}))
            rackcast(folder, "run", "study.json", "--summary-only", "--no-progress")

    folder = bench.inputs(name, make)
    for study in STUDIES:
        rackcast(folder, "report", f"output/{study}")
    pages = [folder / "output" / study / "report.html" for study in STUDIES]
    subprocess.run([ROOT / "tools/install-web-packages"], check=True, stdout=subprocess.DEVNULL)
    seconds = json.loads(subprocess.check_output(["node", str(ROOT / "bench/open_pages.mjs"), *map(str, pages)]))
    for index, (study, page) in enumerate(zip(STUDIES, pages, strict=True)):
        opening = f"opens in {seconds[index]:.3f} s" if seconds else "not opened, because there is no Chromium"
        print(f"{name:<30} {study}: {opening}")
        bench.at_most(name, f"page of {study}", page.stat().st_size / 1e6, 10, " MB")
        if seconds and index > 0:
            bench.at_most(name, f"time to open {study}, against 24 runs", seconds[index] / seconds[0], 3, "x")


def judge_added_time(bench: Bench, name: str, experiment: str) -> None:
    """Runs with and without take turns, and each pair gives a ratio, so that a change of load cancels out."""
    folder = Experiments(bench).folder(experiment)
    command: Command = [
        bench.program,
        "run",
        "experiment.json",
        *(["--summary-only"] if experiment in SUMMARY_ONLY else []),
    ]

    def seconds(words: Command) -> float:
        wall_s = run_once(words, folder).wall_s
        shutil.rmtree(folder / "output")
        return wall_s

    pairs = 15 if seconds(command) < 0.3 else 5
    ratio = statistics.median(seconds(command) / seconds([*command, "--no-report"]) for _ in range(pairs))
    print(f"{name:<30} with and without the report (median of {pairs} pairs)")
    bench.at_most(name, "time that the report adds", 100 * (ratio - 1), 10, "%")


def run(bench: Bench) -> None:
    if bench.wants("report-pages"):
        judge_pages(bench, "report-pages")
    for experiment in NAMES:
        name = f"report-{experiment}"
        if bench.wants(name, only_when_named=experiment in LONG_RUNNING) and bench.has_shared(name):
            judge_added_time(bench, name, experiment)
