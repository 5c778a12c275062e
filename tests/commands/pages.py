"""Reads the pages of the manual: their code blocks, inline code, links and headings. CONTRIBUTING.md has the rules."""

import re
import shlex
from dataclasses import dataclass
from functools import cache

from harness import ROOT

FENCED = re.compile(r"^(?P<indent> *)```(?P<info>[^\n]*)\n(?P<body>.*?)^ *```$", re.MULTILINE | re.DOTALL)
HIDDEN = re.compile(r"^<!-- test(?P<marks>(?: [\w=]+)*):(?P<script>.*?)-->$", re.MULTILINE | re.DOTALL)
INLINE = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Block:
    place: str
    kind: str
    marks: dict
    text: str

    def commands(self):
        """Each command of a `sh` or `console` block, with the output that is shown for it."""
        if self.kind == "sh":
            lines = self.text.replace("\\\n", " ").splitlines()
            return [(line, "") for line in lines if line.strip() and not line.startswith("#")]
        before, *steps = re.split(r"^\$ ", self.text, flags=re.MULTILINE)
        if before or not steps:
            raise ValueError(f"{self.place}: a console block starts with '$ '")
        return [tuple(step.replace("\\\n", " ").split("\n", 1)) for step in steps]


class Page:
    def __init__(self, path):
        self.path = path
        self.name = path.relative_to(ROOT).as_posix()
        self.text = path.read_text(encoding="utf-8")
        matches = sorted([*FENCED.finditer(self.text), *HIDDEN.finditer(self.text)], key=re.Match.start)
        self.blocks = [self._block(match) for match in matches]
        self.prose = HIDDEN.sub("", FENCED.sub("", self.text))

    def _block(self, match):
        place = f"{self.name}:{self.text.count('\n', 0, match.start()) + 1}"
        if match.re is HIDDEN:
            kind, marks, text = "hidden", match["marks"].split(), match["script"].strip()
        else:
            kind, *marks = match["info"].split() or [""]
            text = re.sub(f"(?m)^{match['indent']}", "", match["body"])
        return Block(place, kind, dict(mark.partition("=")[::2] for mark in marks), text)

    def inline_code(self):
        return [" ".join(code.split()) for code in INLINE.findall(self.prose)]

    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", INLINE.sub("", self.prose))

    def names(self):
        """The words that the page sets as inline code."""
        return set(re.findall(r"[\w*-]+", " ".join(self.inline_code())))

    def section(self, heading):
        return self.prose.split(f"\n## {heading}\n")[1].split("\n## ")[0]

    def anchors(self):
        """As GitHub makes them from the headings."""
        headings = re.findall(r"^#+ (.*)$", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def page_at(path):
    return Page((ROOT / path).resolve())


def all_pages():
    patterns = ("README.md", "CONTRIBUTING.md", "docs/**/*.md", "examples/**/*.md")
    return [page_at(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def words_of(command):
    """The words of a command, from its program on."""
    words = shlex.split(command, comments=True)
    while words and re.match(r"\w+=", words[0]):
        del words[0]
    return words
