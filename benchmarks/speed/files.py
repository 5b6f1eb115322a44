"""Each feature from a new process and a file to a finished report: start-up, reading, scoring, grouping and writing."""

import json
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import inputs
from benchmarks.speed.setting import Setting, Target, show
from benchmarks.watch_speed import KEYWORDS

COMMAND = Path(sys.executable).with_name("groundswell")
FORMATS = {"csv": "CSV", "jsonl": "JSON Lines", "xlsx": "XLSX"}
FORMATS |= {"ris": "RIS", "bib": "BibTeX", "wos.txt": "Web of Science", "nbib": "MEDLINE"}
COLD_STARTS = 5
_IN_PYTHON = "import groundswell; groundswell.{job}({file!r}, **{options}).save({out!r})"
_WATCH_IN_PYTHON = (
    "import groundswell, sys; alerts = groundswell.watch({file!r}, state={out!r}, once=True, **{options}); "
    "list(alerts); print(alerts.counts, file=sys.stderr)"
)


@dataclass(frozen=True)
class Case:
    name: str
    job: str
    texts: inputs.Texts
    options: Mapping[str, object] = field(default_factory=dict, compare=False)
    count: int = 1
    format: str = "csv"
    long: bool = False
    python: bool = False

    def at(self, count: int, **changes: object) -> "Case":
        return replace(self, count=count, **changes)

    def command(self, file: Path, out: Path) -> list[object]:
        watching = self.job == "watch"
        if self.python:
            program = _WATCH_IN_PYTHON if watching else _IN_PYTHON
            return [
                sys.executable,
                "-c",
                program.format(job=self.job, file=str(file), options=self.options, out=str(out)),
            ]
        options = [f"--{name}={value}" for name, value in self.options.items() if name != "keywords"]
        options += [f"--keyword={word}" for word in self.options.get("keywords", ())]
        return [COMMAND, self.job, file, *options, *(["--once", "--state"] if watching else ["-o"]), out]


FAST = Case("sentiment `fast`", "sentiment", inputs.everyday, {"model": "fast"})
ACCURATE = Case("sentiment `accurate`", "sentiment", inputs.everyday)
EVENTS = Case("events", "events", inputs.news)
KEYWORD_EVENTS = Case("events, 1% with a keyword", "events", inputs.stream, {"keywords": KEYWORDS})
WATCH = Case("`watch`, 1% with a keyword", "watch", inputs.stream, {"keywords": KEYWORDS}, format="jsonl")
IDEAS = Case("ideas", "ideas", inputs.abstracts)


def _timed(*command: object) -> tuple[float, int, str]:
    """Seconds, peak bytes, and what it said on standard error."""
    done = subprocess.run([sys.executable, "-m", f"{__package__}.stopwatch", *command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = done.stdout.split()
    return float(seconds), int(peak), done.stderr


def _run(setting: Setting, case: Case) -> tuple[float, int]:
    count = setting.size(case.count)
    file = inputs.file(setting, case.texts, count, case.format, case.long)
    with TemporaryDirectory(dir=setting.work) as folder:
        seconds, peak, said = _timed(*case.command(file, out := Path(folder, "out")))
        if case.job == "watch":
            read = int(re.findall(r"Posts: ([\d,]+), ", said)[-1].replace(",", ""))
        else:
            read = json.loads((out / "run.json").read_bytes())["read"]
    assert read == count, f"{file}: {read:,} of {count:,} were read."
    return seconds, peak


def measure(setting: Setting, title: str, cases: Iterable[Case]) -> dict[Case, float]:
    """Run the cases in order. One that is listed again gets the median of its runs."""
    runs = defaultdict(list)
    for case in cases:
        runs[case].append(_run(setting, case))
    seconds = {case: statistics.median(spent for spent, _ in own) for case, own in runs.items()}

    def cells(case: Case) -> list[object]:
        source = f"{setting.size(case.count):,}{', long' * case.long}", FORMATS[case.format]
        figures = len(runs[case]), f"{seconds[case]:.2f}", f"{max(peak for _, peak in runs[case]) / 1e6:,.0f}"
        return [case.name, "Python" if case.python else "command", *source, *figures]

    show(title, ("feature", "through", "texts", "format", "runs", "seconds", "peak MB"), map(cells, runs))
    return seconds


def _tenfold(case: Case, count: int) -> list[Case]:
    """The smaller run comes both before and after the larger, in case the host's speed drifts."""
    return [case.at(count // 10), case.at(count), case.at(count // 10)]


def _growth(seconds: Mapping[Case, float], case: Case, count: int) -> Target:
    times = seconds[case.at(count)] / seconds[case.at(count // 10)]
    path = f"ten times the input: {case.name}, to {count:,}"
    return Target(path, "at most 11 times the time", f"{times:.1f} times", times <= 11)


def _ways(case: Case, count: int) -> list[Case]:
    """Through both doors, and from each format of table."""
    return [case.at(count, python=True), *(case.at(count, format=format) for format in ("csv", "jsonl", "xlsx"))]


def start(setting: Setting) -> Iterator[Target]:
    helped = statistics.median(_timed(COMMAND, "--help")[0] for _ in range(2 * COLD_STARTS + 1))
    yield Target("`--help`", "0.2 s", f"{helped:.2f} s", helped <= 0.2)
    cases = [FAST, ACCURATE, EVENTS, WATCH]
    seconds = measure(setting, "One post", cases * COLD_STARTS + [case.at(1, python=True) for case in cases])
    for case in cases:
        yield Target(
            f"one post from a cold start: {case.name}",
            "1 s",
            f"{seconds[case]:.2f} s",
            seconds[case] <= 1,
        )


def fast_files(setting: Setting) -> Iterator[Target]:
    million = FAST.at(1_000_000)
    cases = [FAST.at(1_000), FAST.at(1_000, python=True), *_ways(FAST, 100_000), million, FAST.at(100_000), million]
    cases += [replace(million, python=True), FAST.at(10_000, long=True)]
    seconds = measure(setting, "Sentiment `fast`, file to report", cases)
    path = "sentiment `fast`, 1 million posts, file to report"
    yield Target(path, "15 s", f"{seconds[million]:.1f} s", seconds[million] <= 15)
    yield _growth(seconds, FAST, 1_000_000)


def _encoder_files(setting: Setting, case: Case) -> Iterator[Target]:
    cases = [*_ways(case, 1_000), case.at(200, long=True), *_tenfold(case, 100_000)]
    yield _growth(measure(setting, f"{case.name.capitalize()}, file to report", cases), case, 100_000)


def accurate_files(setting: Setting) -> Iterator[Target]:
    return _encoder_files(setting, ACCURATE)


def events_files(setting: Setting) -> Iterator[Target]:
    seeds = str(setting.data / "events/incidents/seeds.csv")
    return _encoder_files(setting, replace(EVENTS, name="events, with seeds", options={"seeds": seeds}))


def streams(setting: Setting) -> Iterator[Target]:
    cases = [WATCH.at(1_000), WATCH.at(1_000, python=True), WATCH.at(100_000, python=True)]
    cases += [WATCH.at(100_000, format="csv"), WATCH.at(1_000, long=True), *_tenfold(WATCH, 1_000_000)]
    seconds = measure(setting, "Streams", [*cases, *_tenfold(KEYWORD_EVENTS, 1_000_000)])
    return (_growth(seconds, case, 1_000_000) for case in (WATCH, KEYWORD_EVENTS))


def ideas_files(setting: Setting) -> Iterator[Target]:
    titles = IDEAS.at(1_000, name="ideas, titles alone", texts=inputs.titles)
    cases = [IDEAS.at(100), IDEAS.at(100, python=True), titles, *_tenfold(IDEAS, 10_000)]
    cases += [IDEAS.at(500, format=format) for format in FORMATS]
    yield _growth(measure(setting, "Ideas, file to report", cases), IDEAS, 10_000)


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (start, fast_files, accurate_files, events_files, streams, ideas_files)
}
