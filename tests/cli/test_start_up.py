"""A short run is mostly imports, so each command loads only the libraries that it uses."""

import json
import shutil
import subprocess
import sys

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from groundswell.cli import app
from groundswell.model_folder import MANIFEST, SHIPPED, ModelFolder

NEVER = {
    *("bibtexparser", "fastexcel", "feedparser", "graspologic_native", "pydantic", "rich", "websockets", "xlsxwriter"),
    *("numpy.f2py.f2py2e", "scipy.linalg", "scipy.special", "unittest"),
}
EVENTS, SENTIMENT, IDEAS = (f"groundswell.jobs.{job}" for job in ("events", "sentiment", "ideas"))
POST = "date,text\n2024-03-01,Acme confirms a data breach that exposed customer records #security\n"
CHAT = "date,text\n2024-03-01,Off to the shops and then a nap\n"
PAPER = "title,abstract,year\nTagging speech,We tag parts of speech with hidden Markov models.,2020\n"


@pytest.mark.parametrize(
    ("command", "content", "unused"),
    [
        ("sentiment one.csv -o out", POST, {"scipy", EVENTS, IDEAS}),
        ("sentiment one.csv -o out --model fast --format parquet", POST, {"scipy", EVENTS, IDEAS}),
        ("events one.csv -o out --keyword breach", POST, {SENTIMENT, IDEAS}),
        ("events one.csv -o out", CHAT, {"scipy.sparse", SENTIMENT, IDEAS}),
        ("watch one.csv --state state --once", POST, {"groundswell.report", IDEAS}),
        ("ideas one.csv -o out", PAPER, {EVENTS, SENTIMENT}),
    ],
    ids=["sentiment", "fast", "events", "no report", "watch", "ideas"],
)
def test_one_text_leaves_heavy_modules_unloaded(tmp_path, command, content, unused):
    (tmp_path / "one.csv").write_text(content, encoding="utf-8")
    code = "import sys\nfrom groundswell.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, *command.split()], cwd=tmp_path, capture_output=True, check=True)
    loaded = set(done.stdout.decode().splitlines()[-1].split())
    assert "polars" in loaded
    assert not loaded & (NEVER | unused)


def test_a_deferred_part_of_numpy_still_works():
    code = """
from groundswell.cli.start_up import defer_numpy_tools
defer_numpy_tools()
import scipy.stats
from numpy.polynomial import Polynomial
from numpy.testing import assert_equal
assert_equal(Polynomial([1, 2])(3), 7)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("ideas a.csv", "--output"),
        ("ideas -o out", "PAPERS"),
        ("ideas a.csv -o out --format pdf", "--format"),
        ("ideas a.csv -o out --communities many", "--communities"),
    ],
)
def test_a_missing_or_wrong_value_is_still_refused(words, named):
    done = CliRunner().invoke(app, words.split())
    assert done.exit_code == 2
    assert named in done.output.splitlines()[-1]


def test_shipped_models_match_the_checksums_that_loading_them_skips(tmp_path):
    for folder in shutil.copytree(SHIPPED, tmp_path / "weights").iterdir():
        assert ModelFolder.load(folder, json.loads((folder / MANIFEST).read_bytes())["kind"]).kind


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("events a.csv -o out --prior 5%", "'--prior': '5%' is not a number, such as 0.05."),
        ("ideas a.csv -o out --communities many", "'--communities': 'many' is not a whole number."),
        ("sentiment a.csv -o out --period weekly", "'--period': 'weekly' is not one of 'hour'"),
    ],
)
def test_a_wrong_value_is_explained_in_plain_words(words, said):
    assert said in CliRunner().invoke(app, words.split()).output


def test_every_value_is_converted_as_typer_would():
    def outcome(convert, *given):
        try:
            return convert(*given) or None
        except Exception as error:
            return type(error)

    root = get_command(app)
    commands = [it for top in root.commands.values() for it in getattr(top, "commands", {"": top}).values()]
    for command in commands:
        context = command.context_class(command)
        for parameter in command.params:
            several = parameter.multiple or parameter.nargs == -1
            typed = [(word, word) if several else word for word in ("csv", "auto", "~/a b", "-", "7", "0.5")]
            for value in [parameter.default, *([True] if getattr(parameter, "is_flag", False) else typed)]:
                expected = outcome(type(parameter).process_value, parameter, context, value)
                assert outcome(parameter.process_value, context, value) == expected, (command.name, parameter.name)
