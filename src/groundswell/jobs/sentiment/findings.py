"""What a run found, and what to know when reading it, in sentences."""

from collections.abc import Mapping, Sequence
from datetime import date
from math import hypot, sqrt
from typing import Any

import numpy as np
import polars as pl

from groundswell.analysis.periods import Period
from groundswell.jobs.sentiment.analysis import Analysis
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.themes.findings import explanation, reasons, what_sets_apart, why_none
from groundswell.jobs.sentiment.trends.sample import FEWEST_ANSWERS
from groundswell.jobs.sentiment.trends.shares import COUNTS, Z_LEVEL, Z_MARGIN
from groundswell.jobs.sentiment.trends.shifts import FEWEST_POSTS, SMALLEST_STEP, standard_errors
from groundswell.text.plurals import count_of, in_points, percent

Row = Mapping[str, Any]
_MOST_FINDINGS, _SHIFTS_TOLD, _TIES_NAMED = 5, 2, 3
_DRIFT_IN_STANDARD_ERRORS = 3.5


def findings(analysis: Analysis, run: Row) -> list[str]:
    """At most five, the most important first."""
    if not run["scored"]:
        return ["No post was scored."]
    totals = analysis.named(analysis.shares)
    gaps = _gaps(totals, run)
    why, apart = reasons(analysis.themes), what_sets_apart(analysis.themes, totals)
    comparison = [" ".join([*gaps[:1], *apart])] if gaps or apart else []
    lines = [_level(totals.row(0, named=True), run), *why, *comparison, *_shifts(analysis), *_surge(analysis)]
    return [*lines, *gaps[1:]][:_MOST_FINDINGS]


def notes(analysis: Analysis, run: Row) -> list[str]:
    """How sure the figures are, what was left out, and what the one who ran the job can do about either."""
    lines = [*sureness(analysis, run), *left_out(run)]
    if run["not_english"] and not run["not_english_scored"]:
        lines.append("To score other languages all the same, run again with --any-language.")
    if run["answers"] and not run["answers"]["used"]:
        rule = f"at least {FEWEST_ANSWERS} rows, and skip no more than one in ten"
        lines.append(f"Answer the to_label table from its top, {rule}.")
    if not run["answers"] and len(analysis.to_label) >= FEWEST_ANSWERS:
        lines.append("To narrow the ranges, label some posts in the report, and run again with --labels.")
    return lines


def left_out(run: Row) -> list[str]:
    """The posts that some of the figures do not cover."""
    foreign = "scored all the same" if run["not_english_scored"] else "left unscored"
    strays = ", ".join(when(date.fromisoformat(day), "day").removeprefix("on ") for day in run["stray_days"])
    counted = {
        "not_english": f"Not English, and {foreign}",
        "naming_no_topic": "Left out for naming no topic",
        "text_cut": "Too long to be read whole",
        "undated": "Left out of the timeline for lack of a date" if run["period"] else "",
        "stray_dates": f"Dated far from the rest ({strays}), so counted in the totals but not in the timeline",
        "reposts": "Reposts, which count in the shares but not in the shifts" if run["period"] else "",
    }
    lines = [f"{reason}: {count_of(run[fact], 'post')}." for fact, reason in counted.items() if reason and run[fact]]
    lines += [f'No post names "{topic}".' for topic in run["topics_not_found"]]
    return lines if run["period"] or not run["scored"] else [*lines, "No post has a date, so there is no timeline."]


def when(start: date, period: Period | None) -> str:
    """A period as a phrase, such as "on 6 March 2021"."""
    day = f"{start.day} {start:%B %Y}"
    phrases = {
        "hour": f"at {start:%H:%M} on {day}",
        "week": f"in the week of {day}",
        "month": f"in {start:%B %Y}",
        "quarter": f"in quarter {(start.month + 2) // 3} of {start.year}",
        "year": f"in {start.year}",
    }
    return phrases.get(period or "day", f"on {day}")


def movement(shift: Row) -> str:
    """A shift as a phrase, such as "negative posts rose from 9% to 40%"."""
    verb = "rose" if shift["after"] > shift["before"] else "fell"
    return f"{shift['label']} posts {verb} from {percent(shift['before'])} to {percent(shift['after'])}"


def _points(difference: float) -> str:
    return count_of(round(100 * difference), "point")


def _level(whole: Row, run: Row) -> str:
    about = f" about {whole['topic']}" if whole["topic"] else ""
    noun = "topic mention" if len(run["options"]["topics"]) > 1 else "post"
    mix = ", ".join(f"{percent(whole[label])} {label}" for label in LABELS)
    main = max(LABELS[::2], key=whole.__getitem__)
    between = f"{percent(whole[f'{main}_low'])} to {percent(whole[f'{main}_high'])} {main}"
    answers = run["answers"]
    if run["corrected"] and answers["used"] == run["scored"]:
        basis = "This is the count of your answers, which cover every post."
    elif run["corrected"]:
        basis = (
            f"This is corrected by your {answers['used']:,} answers. Reading every post would probably give {between}."
        )
    else:
        basis = f"This is a model's count. People reading the same posts would probably find {between}."
    if answers and answers["used"]:
        basis += f" The model agreed with {percent(answers['agreement'])} of your answers."
    return f"{count_of(whole['posts'], noun)}{about}: {mix}. {basis}"


def _gaps(totals: pl.DataFrame, run: Row) -> list[str]:
    """One sentence for the topics, and one for each column of groups."""
    one_way = pl.col("topic").is_null() | pl.col("group_by").is_null() | (totals["topic"].n_unique() == 1)
    ranked = totals.slice(1).filter(one_way, pl.col("posts") >= FEWEST_POSTS)
    families = ranked.partition_by("group_by")
    return [
        _gap(it.sort("negative", descending=True, maintain_order=True).to_dicts(), run)
        for it in families
        if len(it) > 1
    ]


def _gap(ranked: Sequence[Row], run: Row) -> str:
    first, second, last = ranked[0], ranked[1], ranked[-1]

    def margin(other: Row) -> float:
        return hypot(first["negative_margin"], other["negative_margin"])

    def is_tied(other: Row) -> bool:
        counted = first["negative_posts"] / first["posts"] - other["negative_posts"] / other["posts"]
        return bool(min(counted, first["negative"] - other["negative"]) <= margin(other))

    def told(row: Row) -> str:
        return f"{row['name']} at {percent(row['negative'])}"

    gap = (in_points(first["negative"]) - in_points(second["negative"])) / 100
    lowest = "" if last is second or is_tied(last) else f" The least negative is {told(last)}."
    if is_tied(second):
        tied = [first, *filter(is_tied, ranked[1:])]
        names = [*map(told, tied[:_TIES_NAMED]), *([f"{len(tied) - _TIES_NAMED} more"] if tied[_TIES_NAMED:] else [])]
        return (
            f"It is a tie for the most negative between {', '.join(names[:-1])} and {names[-1]}: "
            f"with this number of posts, a gap of {_points(margin(second))} can be chance.{lowest}"
        )
    # Each topic's own error, which does not cancel.
    errors = [
        (row["negative_high"] - row["negative_low"]) / 2 / Z_LEVEL
        if run["corrected"]
        else 2 * run["share_error"]["between_topics"] * sqrt(row["negative"] * (1 - row["negative"]))
        for row in (first, second)
    ]
    sure = gap > hypot(margin(second), Z_MARGIN * hypot(*errors))
    doubt = "" if sure else " That is more than chance, though the model can misjudge one subject by as much."
    return (
        f"The most negative is {told(first)}, which is {_points(gap)} above {second['name']}, "
        f"give or take {max(round(100 * margin(second)), 1)}.{doubt}{lowest}"
    )


def _shifts(analysis: Analysis) -> list[str]:
    if analysis.timeline["period"].n_unique() < 2:
        return []
    if analysis.shifts.is_empty():
        return [
            f"No sudden shift from {analysis.period} to {analysis.period} stands out from chance.{_drift(analysis)}"
        ]
    shifts = analysis.named(analysis.shifts).to_dicts()
    ending = {(shift["series"], shift["since"]): shift for shift in shifts}
    # A stretch of one period that is followed by a move back is one spike, and gets one sentence.
    backs: dict[int, Row] = {}
    for shift in sorted(shifts, key=lambda shift: shift["period"]):
        back = ending.get((shift["series"], shift["period"]))
        if back and shift["period"] == shift["until"] and shift not in backs.values() and _undoes(back, shift):
            backs[shift["shift"]] = back
    returns = {back["shift"] for back in backs.values()}
    lines = []
    for shift in [shift for shift in shifts if shift["shift"] not in returns][:_SHIFTS_TOLD]:
        cause = explanation(analysis.themes, shift)
        lasted = f" It lasted one {analysis.period}." if shift["shift"] in backs else ""
        lines.append(f"{shift['name']}: {movement(shift)} {when(shift['period'], analysis.period)}.{cause}{lasted}")
    if (others := len(shifts) - len(returns) - len(lines)) > 0:
        lines[-1] += f" The list of shifts has {others:,} more."
    return lines


def _undoes(later: Row, shift: Row) -> bool:
    """Whether the same class moved back, or another one moved the same way."""
    same_way = (later["after"] > later["before"]) == (shift["after"] > shift["before"])
    return bool(same_way != (later["label"] == shift["label"]))


def _drift(analysis: Analysis) -> str:
    """How the whole moved from its first third to its last, if it did."""
    periods = analysis.timeline.filter(pl.col("series") == 0, pl.col("posts") > 0)
    if not (third := len(periods) // 3):
        return ""
    first, last = periods.head(third), periods.tail(third)
    apart = np.abs(standard_errors(*(side[COUNTS].to_numpy().sum(axis=0) for side in (last, first))))
    label = LABELS[0 if apart[0] >= apart[2] else 2]
    before, after = (np.average(side[label], weights=side["posts"]) for side in (first, last))
    if apart[::2].max() < _DRIFT_IN_STANDARD_ERRORS or abs(after - before) < SMALLEST_STEP:
        return ""
    moved = movement({"label": label, "before": before, "after": after})
    return f" But between the first third of the time and the last, {moved}."


def _surge(analysis: Analysis) -> list[str]:
    if analysis.surges.is_empty():
        return []
    surge, others = analysis.named(analysis.surges).row(0, named=True), len(analysis.surges) - 1
    later = f", and went on to {surge['peak']:,}" if surge["peak"] > surge["posts"] else ""
    usual = f"a usual {surge['usual']:,.0f}" if surge["usual"] >= 1 else "hardly any"
    more = f" The list of surges has {others:,} more." if others else ""
    return [
        f"{surge['name']}: the number of posts jumped {when(surge['period'], analysis.period)}, to {surge['posts']:,} "
        f"from {usual}{later}.{more}"
    ]


def sureness(analysis: Analysis, run: Row) -> list[str]:
    """How far to trust the figures."""
    if not run["scored"]:
        return []
    options, answers, lines = run["options"], run["answers"], []
    if answers and not answers["used"]:
        lines.append(
            f"Your {count_of(answers['given'], 'label')} did not correct the shares, as only a random sample can."
        )
    elif answers and (unused := answers["given"] - answers["used"]) > 0:
        lines.append(f"Not part of the random sample, and so not used: {count_of(unused, 'label')}.")
    if len(analysis.shares) > 1 or len(analysis.timeline) > 1:
        lines.append(
            "The range of a share includes the model's error, and holds nine times in ten. Gaps and shifts have a "
            "narrower test, since the model errs in much the same way on both sides."
        )
    if not run["corrected"] and not run["share_error_measured"]:
        lines.append("This model's error has not been measured, so its ranges assume a somewhat large one.")
    if options["themes"] is True and not run["themes"]:
        lines.append(why_none(run["scored"]))
    if "neutral" not in run["model_classes"]:
        lines.append("This model has no neutral class, so it calls every post negative or positive.")
    if (options["topics"] or options["topic_column"]) and not run["model_knows_topics"]:
        lines.append("This model was trained without topics, so each score is for the whole post.")
    return lines
