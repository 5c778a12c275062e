"""What all commands share: help, typing errors and the standard streams."""

import os
import re
import signal
import subprocess
import unittest

from harness import PROGRAM, CommandTest


class Help(CommandTest):
    def test_help_is_also_a_word(self):
        for words in (["help"], ["help", "help"]):
            self.assertEqual(self.rackcast(*words).stdout, self.rackcast("--help").stdout)
        self.assertIn("--resume", self.rackcast("help", "run").stdout)

    def test_it_groups_the_commands_by_job(self):
        parts = re.findall(r"^([A-Z ]+):\n((?: .*\n)+)", self.rackcast("--help").stdout, re.M)
        groups = {heading: re.findall(r"^  (\w+) ", rows, re.M) for heading, rows in parts}
        self.assertEqual(groups["SIMULATE"], ["run", "submit", "gather"])
        self.assertEqual(groups["MEASURE AND PLAN A CLIMATE EXPERIMENT"], ["metrics", "workflow", "forecast"])
        self.assertNotIn("SUBCOMMANDS", groups)

    def test_it_lists_choices_and_marks_what_repeats(self):
        for command, text in [
            ("import", "swf, sacct, wfformat, wta, bitbrains or electricitymaps"),
            ("metrics", "hour, day, month or year"),
            ("forecast", "several values are compared; may repeat"),
        ]:
            self.assertIn(text, " ".join(self.rackcast(command, "--help").stdout.split()))

    def test_it_is_given_beside_a_wrong_option(self):
        for words in (["--help", "--nonsense"], ["--nonsense", "--help"], ["--resum", "-h"]):
            self.assertIn("--resume", self.rackcast("run", *words).stdout)


class TypingErrors(CommandTest):
    def test_the_message_says_what_to_type(self):
        for line, message in [
            ("", "a command must come first: init, import"),
            ("-p 2 run e.json", "a command must come first"),
            ("e.json", 'did you mean run "e.json"? (see rackcast --help)'),
            ("rnu e.json", "did you mean run?"),
            ("val e.json", "did you mean validate?"),
            ("help froecast", "did you mean forecast?"),
            ("launch", "the commands are init, import"),
            ("version", "did you mean --version?"),
            ("--hlep", "did you mean --help?"),
            ("--experiment-pth=e.json", "did you mean --experiment-path?"),
            ("run e.json --resum", "did you mean --resume? (see rackcast run --help)"),
            ("run e.json --par 2", "did you mean --parallelism?"),
            ("run e.json -resume", "did you mean --resume?"),
            ("run e.json -output=here", "did you mean --output?"),
            ("run e.json --hlep", "did you mean --help?"),
            ("run --colour", '"--colour" is not an option of run (see'),
            ("run e.json -p", "-p lacks its value: -p N"),
            ("run e.json -o a --output=b", "--output is given twice"),
            ("run e.json --summary-only=false", "summary-only"),
            ("submit e.json --shards 2 --dryrun", "did you mean --dry-run?"),
            ("metrics h.csv --chunk-size 1 --chunk-unit mnoth", "did you mean month?"),
            ("completion bsah", "did you mean bash?"),
            ("completion tcsh", "it must be bash or zsh (see"),
        ]:
            with self.subTest(line):
                self.assertIn(message, self.rackcast(*line.split(), status=2).stderr)
        self.assertIn("--output is empty", self.rackcast("run", "e.json", "-o", "", status=2).stderr)
        self.assertIn("EXPERIMENT is empty", self.rackcast("run", "", status=2).stderr)

    def test_every_empty_path_or_name_is_a_wrong_command_line(self):
        for line in [
            "init",
            "gather",
            "metrics",
            "validate e.json --input-root",
            "metrics h.csv --report",
            "forecast c.yml --history",
            "import swf -o out",
            "report out --baseline",
        ]:
            with self.subTest(line):
                self.assertIn(" is empty; it must be a ", self.rackcast(*line.split(), "", status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_value_is_not_taken_for_an_option(self):
        self.rackcast("init", "--", "--resum")
        self.rackcast("run", "--summary-only", "-p1", "-o", "-resume", "--", "--resum/experiment.json")
        self.assertTrue((self.folder / "-resume/example/summary.csv").is_file())


class Streams(CommandTest):
    LINES = ("--help", "--version", "completion zsh", "validate experiment.json", "run experiment.json --summary-only")

    def setUp(self):
        super().setUp()
        self.rackcast("init", ".")

    def start(self, line, **options):
        return subprocess.run([PROGRAM, *line.split()], cwd=self.folder, stderr=subprocess.PIPE, text=True, **options)

    def test_output_to_a_full_disk_fails(self):
        with open("/dev/full", "w") as full:
            for line in self.LINES:
                done = self.start(line, stdout=full)
                self.assertEqual(done.returncode, 1, line)
                self.assertIn("standard output cannot be written: No space left on device", done.stderr)

    def test_output_to_a_closed_pipe_fails(self):
        reading_end, writing_end = os.pipe()
        os.close(reading_end)
        self.addCleanup(os.close, writing_end)
        self.assertEqual(self.start("--help", stdout=writing_end).returncode, -signal.SIGPIPE)
        # Python ignores the signal, and here the program inherits that.
        done = self.start("--help", stdout=writing_end, restore_signals=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("Broken pipe", done.stderr)

    def test_closed_output_fails(self):
        self.assertEqual(self.start("validate experiment.json", preexec_fn=lambda: os.close(1)).returncode, 1)

    def test_with_standard_error_closed_no_warning_lands_in_a_result(self):
        self.write("work/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n7,0,999,1000,1\n")
        self.write("work/fragments.csv", "id,duration,cpu_usage\n7,1000,100\n")
        workloads = [{"type": "ComputeWorkload", "pathToFile": "work"}]
        self.write("e.json", {"name": "e", "topologies": [{"pathToFile": "topology.json"}], "workloads": workloads})
        warning = self.start("run e.json -o open", stdout=subprocess.DEVNULL).stderr.splitlines()[0]
        self.assertRegex(warning, "^warning: ")
        done = self.start("run e.json -o closed", stdout=subprocess.DEVNULL, preexec_fn=lambda: os.close(2))
        self.assertEqual(done.returncode, 0)
        files = [file for file in (self.folder / "closed").rglob("*") if file.is_file()]
        self.assertGreater(len(files), 6)
        self.assertEqual([file for file in files if warning.encode() in file.read_bytes()], [])


if __name__ == "__main__":
    unittest.main()
