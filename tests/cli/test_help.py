"""Help and completion. The manual's tests run each example and hold the reference page to the help."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from groundswell.cli import app
from scripts.reference import commands

COMMANDS = dict(commands())


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_of_the_command_and_explains_each_option(name):
    shown = CliRunner().invoke(app, [*name.split()[1:], "--help"], prog_name="groundswell")
    described = COMMANDS[name]
    assert shown.exit_code == 0
    assert described.examples, "Add a line that starts with 'Example: ' to the command's docstring."
    for example in described.examples:
        assert f"{name} " in example
        assert f"\n  {example}\n" in shown.stdout
    for option, meaning in (row for rows in described.lists.values() for row in rows):
        assert option in shown.stdout
        assert meaning[:1].strip(), f"{option} has no help."


def test_help_loads_nothing_slow():
    code = """
import sys
from groundswell.cli import app
for words in ("--help", "events --help", "train sentiment -h"):
    app(words.split(), standalone_mode=False)
assert not (slow := {"numpy", "polars", "pydantic", "rich"} & set(sys.modules)), slow
"""
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("se", ["sentiment"]), ("train ta", ["tagger"]), ("events --key", ["--keyword"]), ("events --method l", ["lstm"])],
)
def test_the_shell_completes_commands_options_and_choices(typed, offered):
    words = {"COMP_WORDS": f"groundswell {typed}", "COMP_CWORD": str(len(typed.split()))}
    done = CliRunner().invoke(app, prog_name="groundswell", env={"_GROUNDSWELL_COMPLETE": "complete_bash", **words})
    assert done.stdout.split() == offered
