"""Checks that each C++ file compiles alone, without precompiled headers and without a warning.

The build joins the files of a folder into one unit, so it does not notice a file that lacks an include. A header is
checked through the source of the same name, which includes it first, or else by itself.
"""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/alone"


def compiler_lines() -> dict[Path, list[str]]:
    """For each of the project's sources, the compiler and its flags, without the input and the output."""
    subprocess.run(["cmake", "--preset", "alone", "--log-level=ERROR"], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    lines = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words, source = shlex.split(entry["command"]), Path(entry["file"])
        if source.is_relative_to(ROOT / "src") or source.is_relative_to(ROOT / "tests"):
            lines[source] = words[: words.index("-o")]
    return lines


def with_lone_headers(lines: dict[Path, list[str]]) -> dict[Path, list[str]]:
    """A header without a source takes the flags of a source in its folder."""
    of_folder = {source.parent: line for source, line in lines.items()}
    headers = [header for folder in of_folder for header in folder.glob("*.hpp")]
    return lines | {header: of_folder[header.parent] for header in headers if header.with_suffix(".cpp") not in lines}


def complaints(file: Path, line: list[str]) -> str:
    """The file is included from standard input, since the compiler warns of a header that is the main file."""
    command = [*line, "-fsyntax-only", "-Werror", "-x", "c++", str(file) if file.suffix == ".cpp" else "-"]
    done = subprocess.run(command, cwd=BUILD, input=f'#include "{file}"\n', capture_output=True, text=True)
    return f"{file.relative_to(ROOT)} does not compile alone:\n{done.stderr}" if done.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", nargs="*", type=Path, help="all, if none is given")
    arguments = parser.parse_args()
    lines = with_lone_headers(compiler_lines())
    chosen = [file.resolve() for file in arguments.files] or list(lines)
    files = [file if file in lines else file.with_suffix(".cpp") for file in chosen]
    failures = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for text in filter(None, pool.map(lambda file: complaints(file, lines[file]), files)):
            print(text, flush=True)
            failures += 1
    print(f"check-alone: {failures} of {len(files)} files failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
