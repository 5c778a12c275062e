"""The commands and options that the program's --help lists."""

import re
import subprocess
from functools import cache

from harness import PROGRAM


@cache
def help_text(*command):
    return subprocess.run([PROGRAM, *command, "--help"], capture_output=True, text=True, check=True).stdout


def commands_of_the_program():
    return re.findall(r"^  (\w+) ", help_text(), re.MULTILINE)


def options_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def options_of(*command):
    return options_in(" ".join(re.findall(r"^ +((?:-\w, +)?--?[a-z-]+)", help_text(*command), re.MULTILINE)))
