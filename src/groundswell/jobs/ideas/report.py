"""The report of the ideas job."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from groundswell.jobs.ideas.analysis import Analysis
from groundswell.jobs.ideas.extraction.spans import ASPECTS
from groundswell.jobs.ideas.findings import findings, grounds
from groundswell.jobs.ideas.report_communities import community_sections
from groundswell.report import Bars, Block, Count, Facet, Figure, Page, Section, Table, Texts, Timeline
from groundswell.text.plurals import count_of

_ASPECTS = ["technique", "focus", "domain"]
_STUDIED, _TOOL = "studied", "used as a tool"
_FEWEST_FOR_A_SHARE = 20
_NO_PAIR = "No paper here names both a technique and a problem."
_FEWEST_FOR_A_TITLE = 3


def ideas_page(analysis: Analysis, texts: pl.DataFrame, patterns: pl.DataFrame | None, run: Mapping[str, Any]) -> Page:
    """`texts` has each paper's `id`, `title`, `text`, `date` and `url`."""
    sections = [
        Section(
            "What the papers study and use",
            _phrases(analysis),
            "A paper's focus is its main contribution, a technique is a method or tool that it uses, "
            "and its domain is the problem that it works on. One phrase can be several of these.",
        ),
        Section("Which method for which problem", _uses(analysis)),
        Section("From subject to tool", _lives(analysis)),
        *community_sections(analysis),
        Section("What to read", [_key_papers(analysis, texts)]),
        Section("All phrases", [_all_phrases(analysis)]),
    ]
    if patterns is not None:
        caption = "Round 0 holds the starting ones. Each takes the phrase that hangs below its trigger word."
        sections.append(Section("Patterns", [Table("The patterns that found the phrases", patterns, caption=caption)]))
    return Page(
        title=_title(analysis),
        findings=findings(analysis),
        caveat="A model took the phrases from titles and abstracts. Influence is measured among these papers alone.",
        left_out=list(grounds(analysis)),
        figures=[
            Figure("Papers"),
            Figure("Naming a technique", Count(where={"aspect": "technique"})),
            Figure("Communities", Count(by="community")),
        ],
        sections=sections,
        texts=Texts(
            _rows(analysis, texts),
            facets=_facets(analysis),
            details=["community", "citations_here"],
            noun="papers",
            order="earliest",
        ),
        colours={"focus": "orange", "technique": "blue", "domain": "green", _STUDIED: "orange", _TOOL: "blue"},
        run=run,
    )


def _title(analysis: Analysis) -> str:
    """By the commonest domains, since an export's name (scopus, savedrecs) seldom says what it holds."""
    domains = analysis.ideas.filter(pl.col("domain") >= _FEWEST_FOR_A_TITLE)
    domains = domains.sort("domain", descending=True, maintain_order=True).unique(
        "family", keep="first", maintain_order=True
    )
    subject = f" on {', '.join(domains['canonical'].head(2))} and more" if domains.height else ""
    return f"Ideas in {count_of(analysis.papers.height, 'paper')}{subject}"


def _rows(analysis: Analysis, texts: pl.DataFrame) -> pl.DataFrame:
    role = pl.when("tool").then(pl.lit(_TOOL)).otherwise(pl.lit(_STUDIED))
    phrases = pl.concat(
        analysis.roles.filter(aspect).select("row", phrase="canonical", aspect=pl.lit(aspect), role=role)
        for aspect in ASPECTS
    )
    lists = {
        "phrases": phrases,
        "uses": analysis.applications.select("row", "technique", "domain"),
        "spans": analysis.phrases.select("row", "start", "end", "field", kind="aspect"),
    }
    mains = analysis.members.unique("row", keep="first").select(
        "row", community=analysis.community("number", "community")
    )
    rows = texts.with_row_index("row").join(mains, "row", "left", maintain_order="left")
    for name, frame in lists.items():
        rows = rows.join(
            frame.group_by("row").agg(pl.struct(pl.exclude("row")).alias(name)), "row", "left", maintain_order="left"
        )
    cited = analysis.papers["citations"]
    return rows.with_columns(period="date", citations_here=cited if cited.sum() else None)


def _facets(analysis: Analysis) -> list[Facet]:
    ideas = analysis.ideas.sort("papers", descending=True, maintain_order=True)
    ideas = ideas.select(key="canonical", aliases=pl.col("written_as").str.split("; "), minor="general")
    used = {name: ideas.filter(pl.col("key").is_in(analysis.uses[name].implode())) for name in ("technique", "domain")}
    communities = analysis.communities.sort("rank", "number").select("name", key="community")
    return [
        Facet("phrase", "Phrase", ideas, summary=True),
        Facet("aspect", "Aspect", _ASPECTS),
        Facet("role", "Role", [_STUDIED, _TOOL]),
        Facet("technique", "Technique", used["technique"]),
        Facet("domain", "Problem", used["domain"]),
        Facet("community", "Community", communities, filter=True),
    ]


def _phrases(analysis: Analysis) -> list[Block]:
    movers = analysis.movers.filter(~pl.col("general")).sort(
        pl.col("aspect").cast(pl.Enum(_ASPECTS)), maintain_order=True
    )
    return [
        Bars(
            "Commonest phrases",
            Count(by="phrase", pick="aspect"),
            caption="Phrases that fit the whole field, such as its own name, are listed only under All phrases.",
            value_label="Papers",
            picker="As",
            empty="No phrases were found.",
        ),
        Timeline(
            "Compare phrases over time",
            Count(series="phrase", share=["phrase"], compare=True),
            caption="The share of papers that name each. Add any phrase, or any words to look for in the texts.",
            style="lines",
            value_label="Share of papers",
            fewest=min(_FEWEST_FOR_A_SHARE, analysis.papers.height // 100),
            most_points=20,
            empty="No dated paper has these phrases.",
        ),
        Table(
            "Emerging, rising, bursting and fading",
            movers.select(
                pl.col("canonical").alias("phrase"),
                "pattern",
                pl.col("start").alias("from"),
                pl.col("end").alias("to"),
                "share_before",
                share_then="share",
                strength="strength",
                _phrase="canonical",
                _aspect="aspect",
                _pick="aspect",
            ),
            caption="The share of papers before those years and during them. "
            "Strength is how many times that share surely doubled or halved.",
            percent=["share_before", "share_then"],
            picker="Aspect",
            empty="No phrase's share changed by more than chance would explain.",
        ),
    ]


def _uses(analysis: Analysis) -> list[Block]:
    pairs = analysis.uses.filter(~pl.col("general"), (pl.col("papers") > 1) | (pl.col("papers").max() == 1))
    pairs = pairs.select(
        "technique",
        pl.col("domain").alias("problem"),
        "papers",
        "first_year",
        "last_year",
        _technique="technique",
        _domain="domain",
    )
    return [
        Timeline(
            "A problem's techniques over time",
            Count(series="technique", pick="domain"),
            value_label="Papers",
            picker="Problem",
            empty=_NO_PAIR,
        ),
        Timeline(
            "Where a technique went",
            Count(series="domain", pick="technique"),
            value_label="Papers",
            picker="Technique",
            empty=_NO_PAIR,
        ),
        Table(
            "Commonest pairs",
            pairs,
            caption="Pairs that only one paper has are left out." if pairs["papers"].gt(1).any() else "",
            counts={"papers": {}},
            empty=_NO_PAIR,
        ),
    ]


def _lives(analysis: Analysis) -> list[Block]:
    matured = analysis.ideas.drop_nulls("matured")
    flags = matured.select(
        period="matured",
        label=pl.lit("Mostly a tool from here"),
        _phrase="canonical",
        _role=pl.lit(_TOOL),
        _start="matured",
    )
    return [
        Timeline(
            "The life of a phrase",
            Count(series="role", pick="phrase"),
            caption="It is studied where it is a paper's focus or domain, and a tool where it is only a technique.",
            flags=flags,
            value_label="Papers",
            picker="Phrase",
            empty="No dated paper here has this phrase.",
        ),
        Table(
            "Phrases that became tools",
            matured.select(
                phrase="canonical",
                year="matured",
                papers="papers",
                a_tool_before="tool_before",
                a_tool_since="tool_after",
                _phrase="canonical",
            ),
            caption="Before the year shown most papers studied the phrase. Since then, most only use it.",
            percent=["a_tool_before", "a_tool_since"],
            counts={"papers": {}},
            empty="No phrase clearly turned from a subject into a tool.",
        ),
    ]


def _key_papers(analysis: Analysis, texts: pl.DataFrame) -> Block:
    title, year, url = (pl.lit(texts[name]).gather("row") for name in ("title", "date", "url"))
    papers = analysis.key_papers.select(
        title=title,
        year=year,
        why="why",
        key_to=pl.coalesce("canonical", analysis.community("number")),
        **({"url": url} if texts["url"].count() else {}),
        _texts=pl.concat_list("row"),
        _pick=pl.when(pl.col("number").is_null()).then(pl.lit("leading ideas")).otherwise(pl.lit("communities")),
    )
    return Table("Key papers", papers, caption="The first, the most cited here, and the most typical.", picker="For")


def _all_phrases(analysis: Analysis) -> Block:
    ideas = analysis.ideas.filter((pl.col("papers") > 1) | (pl.col("papers").max() == 1))
    phrases = ideas.select(
        pl.col("canonical").alias("phrase"),
        "papers",
        *_ASPECTS,
        "first_year",
        "last_year",
        "written_as",
        _phrase="canonical",
    )
    once = (
        " Those that only one paper names are left out, but the search finds them."
        if len(ideas) < len(analysis.ideas)
        else ""
    )
    counts = {"papers": {}, **{aspect: {"aspect": aspect} for aspect in _ASPECTS}}
    return Table("Phrases", phrases, caption=f"Search the page by any spelling.{once}", counts=counts)
