"""The manual's pages, and the examples in them."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("src/**/*.md"))]
NOT_RUN = re.compile(r"# Not run by the tests: \S")
_CODE = {"": "sh", "sh": "sh", "bash": "sh", "shell": "sh", "python": "python", "py": "python"}
_DATA = ("text", "pyi", "csv", "json", "jsonl", "toml", "yaml", "ini")


@dataclass(frozen=True)
class Example:
    language: str
    code: str
    line: int

    @property
    def runs(self):
        return not NOT_RUN.match(self.code)

    def commands(self):
        """Each line of a shell example, with its words."""
        lines = self.code.replace("\\\n", " ").splitlines()
        return [(line, words) for line in lines if (words := shlex.split(line, comments=True))]


def page_id(page):
    return page.relative_to(ROOT).as_posix()


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page, kind):
    return [part for token in tokens(page) for part in token.children or () if part.type == kind]


def examples(page):
    blocks = [token for token in tokens(page) if token.type in ("fence", "code_block") and token.info not in _DATA]
    return [Example(_CODE[block.info], block.content, block.map[0] + 1) for block in blocks]
