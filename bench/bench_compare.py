"""`compare` on the 113,760 runs of the STEAM study's main grid, against `gather` on the same runs."""

import subprocess
from functools import partial
from pathlib import Path

from bench_experiments import Experiments
from measure import Bench, Command, measure, measure_in_turns

NAME = "compare-steam-grid"
QUESTIONS: dict[str, list[str]] = {
    "best": ["--baseline=capacity=0", "--where=wait_p95_s<=10min", "--best=carbon_net_kg", "--by=region"],
    "pooled": ["--baseline=capacity=0", "--pool=region"],
    "all rows": ["--baseline=capacity=0", "--csv"],
}


def run(bench: Bench) -> None:
    if not bench.wants(NAME, only_when_named=True) or not bench.has_shared(NAME):
        return

    def simulate(folder: Path) -> None:
        options: Command = ["--summary-only", "--shard", "0/1", "--no-progress", "--output", folder]
        words = [str(word) for word in (bench.program, "run", "experiment.json", *options)]
        subprocess.run(words, cwd=Experiments(bench).folder("steam-grid"), check=True, stdout=subprocess.DEVNULL)

    folder = bench.inputs(NAME, simulate)
    # `gather` comes first, since it writes the summary. It does the least that it can, so the goal is the hardest.
    commands: list[Command] = [[bench.program, "gather", "steam-grid", "--no-report", "--no-summary"]]
    commands += [[bench.program, "compare", "steam-grid", *options] for options in QUESTIONS.values()]
    turns = [partial(measure, command, folder, runs=1, warmup=0) for command in commands]
    gather, *answers = measure_in_turns(5, *turns)
    bench.show(NAME, gather, "gather")
    for question, answer in zip(QUESTIONS, answers, strict=True):
        bench.show(NAME, answer, question)
        bench.at_most(NAME, f"compare ({question}), against gather", answer.wall_s / gather.wall_s, 1, "x")
