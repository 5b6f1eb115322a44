"""What the analysis found, and what it rests on, in plain sentences."""

from collections.abc import Iterable, Iterator

import polars as pl

from groundswell.jobs.ideas.analysis import Analysis
from groundswell.text.plurals import count_of

_NAMED = 3
_MOST_TIED = 4
_PAPERS_OF_A_PAIRING = _USES_OF_A_LINK = 3


def findings(analysis: Analysis) -> list[str]:
    """At most five, most important first."""
    return [" ".join(_about_phrases(analysis)), *_about_movers(analysis), *_about_influence(analysis)]


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _quoted(names: Iterable[str]) -> str:
    return _listed(f"“{name}”" for name in names)


def _one_of_each_family(table: pl.DataFrame, analysis: Analysis) -> pl.DataFrame:
    """The first few rows of `canonical`, without variants of an earlier one."""
    table = table.join(analysis.ideas.select("canonical", "family"), on="canonical", maintain_order="left")
    return table.unique("family", keep="first", maintain_order=True).head(_NAMED)


def _about_phrases(analysis: Analysis) -> Iterator[str]:
    papers = count_of(analysis.papers.height, "paper")
    used = analysis.ideas.filter(pl.col("technique") > 0, ~pl.col("general")).select("canonical", "technique")
    if used.is_empty():
        yield f"No technique was found in {papers}."
        return
    most = _one_of_each_family(used.sort("technique", descending=True, maintain_order=True), analysis)
    counted = _listed(f"“{name}” ({count:,})" for name, count, _ in most.rows())
    yield f"The most used {'techniques' if most.height > 1 else 'technique'} in {papers}: {counted}."
    pairs = analysis.uses.filter(~pl.col("general"), pl.col("papers") >= _PAPERS_OF_A_PAIRING)
    for technique, domain, count in pairs.select("technique", "domain", "papers").head(1).iter_rows():
        yield f"The commonest pairing of a method and a problem is “{technique}” for “{domain}”, in {count:,} papers."


def _about_movers(analysis: Analysis) -> Iterator[str]:
    techniques, periods = analysis.movers.filter(~pl.col("general"), aspect="technique"), analysis.settings.periods
    # A finding should be both steep and large. The table has the small ones too.
    techniques = techniques.sort(-pl.col("strength") * (pl.col("share") - pl.col("share_before")).abs(), "canonical")
    for patterns, opening in (
        (["emerging", "rising"], "Techniques on the rise"),
        (["fading"], "Techniques in decline"),
    ):
        chosen = _one_of_each_family(techniques.filter(pl.col("pattern").is_in(patterns)), analysis)
        shares = chosen.select("canonical", "start", "share_before", "share").rows()
        if periods and periods.chosen:
            opening += f" from {_years(*periods.earlier)} to {_years(*periods.later)}"
            changes = [f"“{name}” ({_percent(old)} of papers, then {_percent(new)})" for name, _, old, new in shares]
        else:
            changes = [
                f"“{name}” ({_percent(old)} of papers before {year}, {_percent(new)} since)"
                for name, year, old, new in shares
            ]
        if changes:
            yield f"{opening}: {_listed(changes)}."


def _percent(share: float) -> str:
    if not share:
        return "0%"
    return "under 0.1%" if share < 0.001 else f"{share:.{int(share < 0.1)}%}"


def _years(first: int, last: int) -> str:
    return f"{first}–{last}" if last > first else str(first)


def _about_influence(analysis: Analysis) -> Iterator[str]:
    links = analysis.links.totals()
    if links.is_empty():
        if analysis.papers["year"].drop_nulls().n_unique() < 2:
            yield "Influence needs papers from at least two years, so none was measured."
        else:
            yield "No influence was found: no community took up a phrase of another as a technique."
        return
    yield _leader(analysis.communities.sort("rank", "number"), by_lift=not analysis.settings.lda_seeds)
    source, target, _ = links.row(0)
    names, carried = analysis.communities["name"], analysis.links.carriers.filter(source=source, target=target)
    # As many phrases as make up most of the link, but no more than a sentence holds.
    carried = carried.filter(pl.col("share").cum_sum() - pl.col("share") <= 0.5).head(_NAMED)
    share = min(float(carried["share"].sum()), 1)
    verb = "carry" if carried.height > 1 else "carries"
    rest = "" if share > 0.5 else ", and many other phrases the rest"
    uses = int(analysis.ideas.filter(pl.col("canonical").is_in(carried["canonical"].implode()))["technique"].sum())
    thin = f" That rests on only {count_of(uses, 'use')}, so it may be chance." if uses < _USES_OF_A_LINK else ""
    yield (
        f"The strongest link runs from “{names[source]}” to “{names[target]}”. "
        f"Of that link, {_quoted(carried['canonical'])} {verb} {_percent(share)}{rest}.{thin}"
    )


def _leader(ranked: pl.DataFrame, by_lift: bool) -> str:
    most = "the most influence for its size" if by_lift else "the most influence"
    tied = ranked.filter(pl.col("best_rank" if "best_rank" in ranked else "rank") == 1, pl.col("influence") > 0)
    if tied.height > _MOST_TIED:
        return f"No community clearly has {most}: any of {tied.height} can come first."
    if tied.height > 1:
        return f"No community clearly has {most}: {_quoted(tied['name'])} are too close to tell apart."
    leader = ranked.row(0, named=True)
    if not leader["gave"] or (by_lift and leader["influence"] <= leader["expected_influence"]):
        return f"No community clearly has {most}."
    ratio, gave = leader["influence"] / leader["expected_influence"], _quoted(leader["gave"].split("; ")[:_NAMED])
    return f"“{leader['name']}” has {most}: {ratio:.1f} times what its size alone would give. Above all it gave {gave}."


def grounds(analysis: Analysis) -> Iterator[str]:
    """What the findings rest on, and what was left out."""
    counts = analysis.counts
    if matched := sum(counts.references_matched.values()):
        yield f"{matched:,} of {count_of(counts.references, 'reference')} matched a paper in the corpus."
    elif counts.references:
        yield f"None of the {counts.references:,} references matched a paper here, so citations were not used."
    else:
        yield "The papers list no references, so citations were not used."
    if foreign := counts.papers_not_english:
        yield f"Text that is not in English was left unread in {count_of(foreign, 'paper')}."
    if untold := counts.papers_without_abstract:
        yield f"Only a title was read for {count_of(untold, 'paper')}, so years with few abstracts show fewer phrases."
    for count, lack in ((counts.papers_without_year, "year"), (counts.papers_without_community, "community")):
        if count:
            yield f"Influence leaves out {count_of(count, 'paper')} with no {lack}."
