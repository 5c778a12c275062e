"""Presses Tab in a real bash and a real zsh."""

import os
import pty
import re
import select
import shutil
import subprocess
import unittest

from harness import CommandTest

PROMPT = "READY>"
# In place of the program, a function that shows the words as the shell hands them over.
SET_UP = "PS1='READY''>'; rackcast() { printf '<%s>' \"$@\"; echo; }"


class Completion:
    """The cases for both shells."""

    def setUp(self):
        super().setUp()
        for name in ("my study/experiment.json", "my notes.txt", "meter.csv", "meter-2.csv", "power/on"):
            self.write(name, "")
        self.write("functions/_rackcast", self.rackcast("completion", self.shell[0]).stdout)
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        streams = {"stdin": other_end, "stdout": other_end, "stderr": other_end}
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "dumb", "COLUMNS": "200"}
        shell = subprocess.Popen(self.shell, cwd=self.folder, env=environment, start_new_session=True, **streams)
        os.close(other_end)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.enter(f"{SET_UP}; {self.loading}")

    def enter(self, keys):
        """What the terminal shows up to the next empty prompt."""
        os.write(self.terminal, f"{keys}\necho DO''NE\n".encode())
        shown = b""
        while not re.search(rf"DONE\s.*{PROMPT}".encode(), shown, re.S):
            self.assertTrue(select.select([self.terminal], [], [], 120)[0], shown)
            shown += os.read(self.terminal, 65536)
        return shown.decode()

    def assert_completes(self, *cases):
        for keys, last_word in cases:
            with self.subTest(keys):
                shown = self.enter(f"rackcast {keys}")
                words = re.findall(r"<([^<>\n]*)>", shown)
                self.assertEqual(words[-1].rstrip("/"), last_word, shown)

    def test_commands(self):
        self.assert_completes(("val\t", "validate"), ("help fore\t", "forecast"), ("--vers\t", "--version"))

    def test_options_are_those_of_the_command(self):
        self.assert_completes(
            ("run --res\t", "--resume"),
            ("run e.json -p 2 --inp\t", "--input-root"),
            ("show --res\t", "--res"),
            ("forecast --time SIM=1h --ti\t", "--time"),
            ("--experiment-path e.json --res\t", "--resume"),
            ("submit e.json -- --dry\t", "--dry"),
        )

    def test_choices(self):
        self.assert_completes(
            ("import sa\t", "sacct"),
            ("import -o out --direct el\t", "electricitymaps"),
            ("metrics --processors 1:144 --chunk-unit m\t", "month"),
            ("metrics --chunk-unit=y\t", "--chunk-unit=year"),
            ("completion z\t", "zsh"),
        )

    def test_files(self):
        self.assert_completes(
            ("run my\\ s\te\t", "my study/experiment.json"),
            ("run --resume -p 2 my\\ n\t", "my notes.txt"),
            ("--experiment-path meter.\t", "meter.csv"),
            ("--experiment-path=meter.\t", "--experiment-path=meter.csv"),
            ("fit --measured=meter.\t", "--measured=meter.csv"),
            ("import electricitymaps meter.csv meter-\t", "meter-2.csv"),
            ("forecast --set A=1:2 ~/meter.\t", f"{self.folder}/meter.csv"),
        )

    def test_folders(self):
        self.assert_completes(
            ("gather m\t", "my study"), ("run e.json -o m\t", "my study"), ("run --output=p\t", "--output=power")
        )

    def test_a_number_or_a_name_is_left_alone(self):
        self.assert_completes(("run -p po\t", "po"), ("size --vary po\t", "po"))

    def test_everything_in_the_help_is_offered(self):
        commands = re.findall(r"^  ([a-z]+)  ", self.rackcast("--help").stdout, re.M)
        self.assertIn("forecast", commands)
        for command in commands:
            options = re.findall(r"^  (?:-\w,)? {5,8}(--[\w-]+)", self.rackcast(command, "--help").stdout, re.M)
            self.assertIn("--help", options)
            # A word is finished by the first Tab, or listed by a later one.
            shown = self.enter(f"rackcast {command} --\t\t")
            self.assertEqual(set(re.findall(r"--[a-z][\w-]*", shown)) & set(options), set(options), shown)


class Bash(Completion, CommandTest):
    shell = ("bash", "--norc", "--noprofile", "-i")
    loading = "bind 'set page-completions off'; source functions/_rackcast"


@unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
class Zsh(Completion, CommandTest):
    shell = ("zsh", "-f", "-i")
    loading = "unsetopt automenu; fpath=(~/functions $fpath); autoload compinit; compinit -u -D"

    def test_the_script_may_also_be_sourced(self):
        self.enter("unfunction _rackcast; compdef -d rackcast; source functions/_rackcast")
        self.assert_completes(("run --res\t", "--resume"))


if __name__ == "__main__":
    unittest.main()
