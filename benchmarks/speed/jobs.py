"""Each job's command with its defaults, from a file to a report, beside the first release or VADER."""

import statistics
from collections.abc import Iterator, Mapping

import polars as pl

from benchmarks.speed import inputs
from benchmarks.speed.models import VADER
from benchmarks.speed.race import started
from benchmarks.speed.runs import Case, Run, median, run
from benchmarks.speed.setting import Setting, Target, at_least, show

SENTIMENT = Case("sentiment", inputs.ordinary, 20_000)
FAST = Case("sentiment", inputs.everyday, 1_000_000, {"model": "fast"})
EVENTS = Case("events", inputs.ordinary, 30_000)
WATCH = EVENTS.but(job="watch")
GENERAL = Case("events", inputs.stream, 300_000)
IDEAS = Case("ideas", inputs.abstracts, 10_000)
COLD = {
    "`sentiment`": SENTIMENT,
    "`sentiment --model fast`": FAST,
    "`events`": EVENTS.but(texts=inputs.news),
    "`watch`": WATCH.but(texts=inputs.news),
    "`ideas`": IDEAS,
}
COLD_STARTS = 5
RELEASE = "the first release"


def _show(title: str, rows: Mapping[str, tuple[int, Run, Run]]) -> None:
    header = "command", "texts", "seconds", f"seconds, {RELEASE}", "peak MB", f"peak MB, {RELEASE}"
    cells = (
        (name, f"{count:,}", f"{own.seconds:.2f}", f"{released.seconds:.2f}", own.megabytes, released.megabytes)
        for name, (count, own, released) in rows.items()
    )
    show(title, header, cells)


def _beside_the_release(setting: Setting, case: Case, path: str, goal: float, *, again: bool = True) -> Target:
    """With `again`, ours runs both before and after the release, in case the machine's speed drifts."""
    before, released = run(setting, case), run(setting, case.but(released=True))
    own = median([before, run(setting, case)]) if again else before
    _show(path.capitalize(), {f"`{case.job}`": (setting.size(case.count), own, released)})
    return at_least(path, goal, released.seconds / own.seconds, RELEASE)


def sentiment_file(setting: Setting) -> Iterator[Target]:
    yield _beside_the_release(setting, SENTIMENT, "default sentiment, file to report, with themes", 1.6)


def fast_file(setting: Setting) -> Iterator[Target]:
    """VADER's loop takes a fifth of the same posts before the command, and another fifth after it."""
    texts = pl.read_csv(FAST.file(setting))["text"]
    fifths = [texts.gather_every(5, offset).to_list() for offset in (0, 1)]
    with started(VADER) as vader:
        vader.receive()
        before, own, after = vader.run(fifths[0])[0], run(setting, FAST), vader.run(fifths[1])[0]
    rates = {"`sentiment --model fast`": len(texts) / own.seconds, "VADER": sum(map(len, fifths)) / (before + after)}
    show("A million posts", ("tool", "posts a second"), ((name, f"{rate:,.0f}") for name, rate in rates.items()))
    ours, theirs = rates.values()
    yield at_least("`fast`, a million posts, file to report, with themes", 2, ours / theirs, "VADER's bare loop")


def no_keyword(setting: Setting) -> Iterator[Target]:
    """The ordinary posts are few, and a third are to airlines. The general stream is everyday tweets."""
    for posts, events in {"ordinary posts": EVENTS, "a general stream": GENERAL}.items():
        for case in (events, events.but(job="watch")):
            with setting.attempt(f"{case.job} with no keyword, on {posts}"):
                yield _beside_the_release(setting, case, f"`{case.job}` with no keyword, on {posts}", 10)


def ideas_file(setting: Setting) -> Iterator[Target]:
    yield _beside_the_release(setting, IDEAS, "`ideas`, 10,000 papers, file to report", 1.5, again=False)


def cold_start(setting: Setting) -> Iterator[Target]:
    """Each pair of runs has another text, since the text decides which models are loaded."""
    rows, savings = {}, {}
    for name, case in COLD.items():
        with setting.attempt(f"{name} on one text"):
            singles = [case.but(count=1, skip=skip) for skip in range(COLD_STARTS if setting.shrink == 1 else 1)]
            pairs = [(run(setting, it), run(setting, it.but(released=True))) for it in singles]
            rows[name] = 1, *map(median, zip(*pairs, strict=True))
            savings[name] = 1 - statistics.median(own.seconds / released.seconds for own, released in pairs)
    _show("One text from a cold start", rows)
    for name, saving in savings.items():
        measured = f"{abs(saving):.0%} {'less' if saving >= 0 else 'more'}"
        yield Target(f"one text from a cold start: {name}", f"a third less than {RELEASE}", measured, saving >= 1 / 3)


PARTS = (sentiment_file, fast_file, no_keyword, ideas_file, cold_start)
