"""Each page's examples run, in order, in one folder of small invented inputs.

A block that cannot run says so in its first line: `# Not run by the tests: it needs a GPU.` Its commands and options
must still exist, as must whatever a line that installs, builds or measures names.
"""

import _thread
import os
import re
import subprocess
import sys
import threading
import tomllib
from itertools import pairwise, takewhile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from groundswell.cli import app
from scripts.reference import commands
from tests.docs.inputs import write_inputs
from tests.docs.pages import PAGES, ROOT, examples, page_id

OPTIONS = {
    name: set(re.findall(r"(?<!\S)--?[\w-]+", " ".join(row[0] for rows in described.lists.values() for row in rows)))
    for name, described in commands()
}
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
TARGETS = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.M)
ADDRESS = re.compile(r"://|\w:\d{4}")
PROGRAMS = ("groundswell", "cat", "echo", "head", "tail")
NEEDS_A_SHELL = re.compile(r"[|<>&;$*]")


def is_for_the_checkout(words):
    """Whether a line installs, builds or measures. If it does, check that what it names exists."""
    match words:
        case ["make", *rest]:
            assert {word for word in rest if "=" not in word} <= set(TARGETS)
        case ["pip", "install", *rest]:
            assert set(re.findall(r"[\[,](\w+)(?=[,\]])", " ".join(rest))) <= set(EXTRAS)
        case ["python", "-m", module, *_] if module.startswith(("benchmarks", "recipes", "scripts")):
            path = ROOT.joinpath(*module.split("."))
            assert path.with_suffix(".py").is_file() or (path / "__main__.py").is_file(), module
        case _:
            return False
    return True


def check_options(words):
    """Of a line's `groundswell` command, if it has one."""
    if "groundswell" not in words:
        return
    own = list(takewhile(lambda word: word not in ("|", "&&", ";"), words[words.index("groundswell") :]))
    name = max((name for name in OPTIONS if own[: len(name.split())] == name.split()), key=len)
    assert name != "groundswell" or own[1].startswith("-"), f"There is no command {own[1]}."
    assert {word.partition("=")[0] for word in own if re.match(r"--?\w", word)} <= OPTIONS[name]


def run(line, words):
    if words[0] == "groundswell" and not NEEDS_A_SHELL.search(" ".join(words)):
        ending = ["--once"] if words[1] == "watch" else []  # It would follow a file for ever.
        done = CliRunner().invoke(app, words[1:] + ending, prog_name="groundswell", catch_exceptions=False)
        assert done.exit_code == 0, done.output
    else:
        programs = {word for before, word in pairwise(["|", *words]) if before in ("|", "&&", ";")}
        assert programs <= set(PROGRAMS), f"Not everyone has {programs}. Mark the block as not run, or as text."
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        subprocess.run(["bash", "-eo", "pipefail", "-c", line], check=True, env=os.environ | {"PATH": path}, timeout=60)


def run_page(page):
    names = {"__name__": "__main__"}
    for example in examples(page):
        assert not (example.runs and ADDRESS.search(example.code)), "Tests use no network. Mark the block as not run."
        if example.language == "python":
            code = compile("\n" * example.line + example.code, str(page), "exec")
            if example.runs:
                exec(code, names)
            continue
        for line, words in example.commands():
            print(f"{page.name}:{example.line}: {line}")
            if not is_for_the_checkout(words):
                check_options(words)
                if example.runs:
                    run(line, words)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=page_id)
def test_the_examples_run(page, tmp_path, monkeypatch):
    write_inputs(tmp_path, page)
    monkeypatch.chdir(tmp_path)
    (limit := threading.Timer(300, _thread.interrupt_main)).start()  # An endless example must not hang the tests.
    try:
        run_page(page)
    finally:
        limit.cancel()


@pytest.mark.parametrize(
    "block",
    [
        "sh\ngroundswell inspect absent.csv",
        "sh\ngroundswell inspect absent.csv | cat",
        "sh\n# Not run by the tests: it is slow.\ngroundswell inspect posts.csv --no-such-option",
        "sh\n# Not run by the tests: it is slow.\ngroundswell no-such-command",
        "sh\nmake no-such-target",
        'sh\npip install ".[train,absent]"',
        "sh\npython -m benchmarks.absent",
        "python\nimport groundswell\ngroundswell.sentiment([], no_such_option=1)",
    ],
)
def test_a_wrong_example_fails(block, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```\n", encoding="utf-8")
    with pytest.raises(Exception, match=r"absent|no.such"):
        run_page(page)
