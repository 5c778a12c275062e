"""Follows each page of the manual from top to bottom, as a reader would. CONTRIBUTING.md has the rules.

`-k WORD` chooses the pages with that word in their path.
"""

import contextlib
import doctest
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import unittest
import warnings
from pathlib import Path

from harness import PROGRAM, ROOT, SANITIZERS, SHARED, CommandTest, skip_file
from pages import all_pages, page_at, words_of
from usage import commands_of_the_program, help_text, options_in, options_of

MARKS = {
    "sh": {"run-by", "needs"},
    "console": {"run-by", "needs", "status"},
    "hidden": {"needs"},
    "python": {"file", "run-by", "needs"},
    "pycon": {"needs"},
    "text": {"file", "usage"},
    "json": {"file"},
    "yaml": {"file"},
    "csv": {"file"},
    "cpp": {"from"},
}
IS_AT_HAND = {"shared": SHARED.is_dir(), "sqlite3": shutil.which("sqlite3")}
# These rewrite the checkout or take many minutes, so no test runs them. `make --dry-run` must accept them.
TARGETS_RUN_BY_HAND = {"bench", "clean", "format", "fuzz"}
LOOKS_LIKE_A_SESSION = re.compile(r"^(\$ |>>> |(rackcast|make|pip|python3?) |(error|warning): )", re.MULTILINE)


class Reader(CommandTest):
    """Has a shell and a Python session, which both last for a page."""

    def setUp(self):
        super().setUp()
        self.state = self.folder / "state"
        self.names = {}
        made_up = f"exec {shlex.join([sys.executable, '-B', str(Path(__file__).with_name('made_up.py'))])}"
        for name, script in {
            "rackcast": f"exec {shlex.quote(str(PROGRAM))}",
            "python": f"exec {shlex.quote(sys.executable)}",
            "python3": f"exec {shlex.quote(sys.executable)}",
            "made_up": made_up,
            "sacct": f"{made_up} sacct",
            "sacctmgr": f"{made_up} sacctmgr",
            "sbatch": "echo no page may reach a real cluster >&2; false",
        }.items():
            self.write(f"bin/{name}", f'#!/bin/sh\n{script} "$@"\n').chmod(0o755)
        self.environment = os.environ | {
            "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
            "HOME": str(self.folder / "home"),
            "PYTHONPATH": str(PROGRAM.parent / "python"),
            "CHECKOUT": str(ROOT),
            "SHARED": str(SHARED),
            "STATE": str(self.state),
        }
        self.cwd = self.folder / "home"

    def follow(self, page):
        if page.path.is_relative_to(ROOT / "examples"):
            shutil.copytree(page.path.parent, self.cwd, ignore=shutil.ignore_patterns("output"))
        self.cwd.mkdir(exist_ok=True)
        self.assertNotRegex(page.prose, r"\n\n {4}", "an indented block: fence it, so that it is tested")
        self.assertNotRegex(page.prose, "```|~~~|<!--", "a block or a comment that this test cannot read")
        for block in page.blocks:
            self.assertIn(block.kind, MARKS, f"{block.place}: an unknown kind of block")
            self.assertLessEqual(set(block.marks), MARKS[block.kind], f"{block.place}: an unknown mark")
            if "needs" in block.marks and not IS_AT_HAND[block.marks["needs"]]:
                with self.subTest(block.place):
                    self.skipTest(f"needs {block.marks['needs']}")
            elif "file" in block.marks:
                self.write(self.cwd / block.marks["file"], block.text)
            elif "run-by" in block.marks:
                self.check_run_elsewhere(block)
            else:
                getattr(self, f"take_{block.kind}")(block)

    def shell(self, block, script, status=0):
        """What the script prints. Its folder and its variables are there for the next one."""
        keep = """trap 'export -p >"$STATE"; pwd >"$STATE.cwd"' EXIT; [ ! -f "$STATE" ] || . "$STATE"; PWD=$(pwd -P)"""
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f"{keep}\n{script}"],
            cwd=self.cwd,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        self.assertEqual(done.returncode, status, f"{block.place}: {script}\n{done.stdout}")
        self.cwd = Path(self.state.with_suffix(".cwd").read_text().rstrip("\n"))
        return done.stdout

    def assert_shown(self, block, printed, shown):
        if not shown:
            self.assertNotRegex(printed, "(?m)^(warning|error): ", f"{block.place} does not show this")
            return
        printed, shown = (re.sub(r"(?m) +$", "", text).strip("\n") for text in (printed, shown))
        if not re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL):
            self.fail(f"{block.place} shows\n{shown}\n\nbut the command prints\n{printed}")

    def take_hidden(self, block):
        self.shell(block, block.text)

    def take_sh(self, block):
        self.assert_shown(block, self.shell(block, block.text), "")

    def take_console(self, block):
        steps = block.commands()
        for number, (command, shown) in enumerate(steps, 1):
            status = int(block.marks.get("status", 0)) if number == len(steps) else 0
            self.assert_shown(block, self.shell(block, command, status), shown)

    @contextlib.contextmanager
    def python_session(self):
        with contextlib.chdir(self.cwd), contextlib.redirect_stderr(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            yield

    def take_python(self, block):
        with self.python_session(), contextlib.redirect_stdout(io.StringIO()):
            exec(compile(block.text, block.place, "exec"), self.names)

    def take_pycon(self, block):
        session = doctest.DocTestParser().get_doctest(block.text, self.names, block.place, None, None)
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        report = io.StringIO()
        with self.python_session():
            failed, tried = runner.run(session, out=report.write, clear_globs=False)
        self.names = session.globs
        self.assertTrue(tried and not failed, f"{block.place}\n{report.getvalue()}")

    def take_json(self, block):
        json.loads(f"{{{block.text}}}" if block.text.startswith('"') else block.text)

    def take_text(self, block):
        if "usage" not in block.marks:
            self.assertNotRegex(block.text, LOOKS_LIKE_A_SESSION, f"{block.place}: use a block that is run")
            return
        for synopsis in re.split(r"\n(?=\S)", block.text):
            self.assertRegex(synopsis, "^rackcast ", block.place)
            self.check_words(block.place, synopsis)

    take_csv = take_yaml = take_text

    def take_cpp(self, block):
        """Code is quoted from the sources, where the compiler sees it."""
        self.assertIn("from", block.marks, f"{block.place}: name the source with from=FILE")
        source = " ".join((ROOT / block.marks["from"]).read_text().split())
        for part in block.text.split("..."):
            self.assertTrue(" ".join(part.split()) in source, f"{block.place}: the source does not have\n{part}")

    def check_run_elsewhere(self, block):
        """The file that the block names must hold the program of each command, followed by its first word."""
        runner = (ROOT / block.marks["run-by"]).read_text()
        runner = re.sub(r"(?m)^\s*#.*$", "", runner)
        if block.kind == "python":
            self.assertTrue(block.text in runner, f"{block.place}: {block.marks['run-by']} does not run this")
            return
        for line, _ in block.commands():
            for command in re.split(r" && ", line):
                program, *arguments = words_of(command)
                self.check_words(block.place, shlex.join([program, *arguments]))
                if program == "make" and TARGETS_RUN_BY_HAND & set(arguments):
                    continue
                first = [word for word in arguments[:1] if re.fullmatch(r"[\w-]+", word)]
                pattern = r"\W+".join(map(re.escape, [Path(program).name, *first]))
                found = re.search(rf"(?<!\w){pattern}(?!\w)", runner)
                self.assertTrue(found, f"{block.place}: {block.marks['run-by']} does not run {command}")

    def check_words(self, place, command):
        """A command that is not run here must still be one that rackcast or the Makefile knows."""
        program, *arguments = command.split(" -- ")[0].split()
        if program == "make":
            targets = [word for word in arguments if re.fullmatch("[a-z][a-z-]*", word)][:1]
            done = subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, f"{place}: {done.stderr}")
            for variable in re.findall(r" '?([A-Z][A-Z_0-9]*)=", command):
                self.assertTrue(f"$({variable})" in (ROOT / "Makefile").read_text(), f"{place}: {variable}")
        elif Path(program).name == "rackcast" and arguments and arguments[0] != "COMMAND":
            if arguments[0].startswith("-"):
                known = options_in(help_text())
            else:
                self.assertIn(arguments[0], commands_of_the_program(), place)
                known = options_of(arguments[0])
            self.assertEqual(options_in(" ".join(arguments)) - known, set(), f"{place}: {command}")

    def check_prose(self, page):
        for code in page.inline_code():
            self.check_words(page.name, code)
            if (
                re.fullmatch(r"(src|tests|tools|bench|web|docs|examples|packaging|\.ci)/[\w./-]*", code)
                and "NAME" not in code
            ):
                self.assertTrue((ROOT / code).exists(), f"{page.name}: there is no {code}")
        for link in page.links():
            if not link.startswith("https://"):
                file, _, anchor = link.partition("#")
                target = page.path.parent / file if file else page.path
                self.assertTrue(target.exists(), f"{page.name}: {link} leads nowhere")
                if anchor:
                    self.assertIn(anchor, page_at(target).anchors(), f"{page.name}: {link}")


class Pages(Reader):
    """Gets a test for each page."""


class OperatorExample(Reader):
    def test_gives_the_table_of_its_page(self):
        page = page_at("examples/operator/README.md")
        self.follow(page)
        summary = self.table(self.cwd / "output/switching-off/summary.parquet")
        rows = re.findall(r"^\| `(\w+)` \|(.*)\|$", page.text, re.MULTILINE)
        self.assertGreater(len(rows), 3)
        for column, cells in rows:
            figures = ["" if value is None else f"{value:,.0f}" for value in summary[column]]
            self.assertEqual([cell.strip() for cell in cells.split("|")], figures, column)


def add_test_of(page):
    def test(self):
        self.follow(page)
        self.check_prose(page)

    setattr(Pages, "test_" + re.sub(r"\W", "_", page.name.removesuffix(".md")), test)


for each in all_pages():
    add_test_of(each)

if __name__ == "__main__":
    if SANITIZERS:
        skip_file("the other tests run these commands under the sanitizers")
    sys.path.insert(0, str(PROGRAM.parent / "python"))
    os.environ["MPLBACKEND"] = "Agg"
    unittest.main()
