"""Runs the benchmarks and says which goals hold.

Every file bench_*.py in this folder is a module with a function `run(bench: Bench) -> None`.
The exit status is 1 if a benchmark could not be measured. A missed goal is reported, but is no error,
since it depends on the machine and its load.
"""

import argparse
import fnmatch
import importlib
import shutil
import subprocess
import sys
from pathlib import Path

from measure import Bench, BenchmarkError


def executable(text: str) -> Path:
    found = shutil.which(text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text} is not a program that can be run")
    return Path(found).absolute()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=executable, help="the rackcast to measure")
    parser.add_argument("--opendc2", type=executable, metavar="RUNNER", help="OpenDC2's runner, to measure beside it")
    parser.add_argument("patterns", nargs="*", metavar="NAME-PATTERN", help="such as 'surf-*'; all if none is given")
    arguments = parser.parse_intermixed_args()
    bench = Bench(arguments.program, arguments.opendc2, arguments.patterns)

    status = 0
    for file in sorted(Path(__file__).parent.glob("bench_*.py")):
        try:
            importlib.import_module(file.stem).run(bench)
        except (BenchmarkError, subprocess.CalledProcessError) as error:
            print(f"{file.name}: {error}", file=sys.stderr)
            status = 1

    for pattern in bench.patterns:
        if not fnmatch.filter(bench.chosen_names, pattern):
            print(f"{pattern} names no benchmark. There are: {', '.join(bench.known_names)}", file=sys.stderr)
            status = 1
    print(f"\nGoals: {bench.goals_held} held, {len(bench.goals_missed)} missed")
    for goal in bench.goals_missed:
        print(f"  {goal}")
    return status


if __name__ == "__main__":
    sys.exit(main())
