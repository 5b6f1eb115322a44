"""Everything that follows from the phrases. Papers and communities go by their row numbers here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy import sparse

from groundswell.jobs.ideas.canonical.families import family_heads, family_table
from groundswell.jobs.ideas.canonical.generality import general_ideas
from groundswell.jobs.ideas.canonical.synonyms import likely_synonyms
from groundswell.jobs.ideas.communities.graph import from_graph
from groundswell.jobs.ideas.communities.membership import Communities
from groundswell.jobs.ideas.communities.names import named
from groundswell.jobs.ideas.extraction.spans import ASPECTS, HAS_ABSTRACT
from groundswell.jobs.ideas.groundwork import Groundwork
from groundswell.jobs.ideas.influence.links import Links, community_timeline, links_of
from groundswell.jobs.ideas.influence.references import WAYS
from groundswell.jobs.ideas.influence.uses import credited_uses
from groundswell.jobs.ideas.key_papers import key_papers
from groundswell.jobs.ideas.paper.carriers import published_links
from groundswell.jobs.ideas.paper.influence import Influence, frequencies, phrase_scores
from groundswell.jobs.ideas.paper.topics import from_topics
from groundswell.jobs.ideas.trends.movers import Periods, movers
from groundswell.jobs.ideas.trends.roles import comparable_years, maturing, paper_roles
from groundswell.jobs.ideas.trends.uses import applications, uses_table
from groundswell.progress import Progress, silent
from groundswell.threads import pool_for

_PHRASES_SHOWN = 8


@dataclass(frozen=True)
class Settings:
    communities: int | Communities | None = None
    """How many to find, or the user's own."""
    names: Mapping[str, str] = field(default_factory=dict)
    uncited_weight: float = 0.5
    lda_seeds: int | None = None
    """For the paper's method. Without it, the default method is used."""
    periods: Periods | None = None


@dataclass(frozen=True)
class Counts:
    """What the run's record and the findings say of the input."""

    references: int
    references_matched: dict[str, int]
    near_duplicates: int
    papers_not_english: int
    papers_without_abstract: int
    papers_without_year: int
    papers_without_community: int
    topics_set_aside: list[str]


@dataclass(frozen=True)
class Analysis:
    papers: pl.DataFrame
    """With the `citations` that each has within the corpus."""
    phrases: pl.DataFrame
    roles: pl.DataFrame
    ideas: pl.DataFrame
    """A row for each canonical phrase: the specific ones and then the general ones, commonest first."""
    families: pl.DataFrame
    synonyms: pl.DataFrame
    applications: pl.DataFrame
    uses: pl.DataFrame
    movers: pl.DataFrame
    members: pl.DataFrame
    communities: pl.DataFrame
    links: Links
    timeline: pl.DataFrame
    key_papers: pl.DataFrame
    citations: pl.DataFrame
    neighbours: sparse.csr_array
    settings: Settings
    counts: Counts

    def community(self, number: str, column: str = "name") -> pl.Expr:
        """The name, or another column, of the community whose row is in the column `number`."""
        return pl.lit(self.communities[column]).gather(number)


def find_communities(
    papers: pl.DataFrame, groundwork: Groundwork, settings: Settings, progress: Progress = silent
) -> Communities:
    """They do not depend on the phrases, which only name them."""
    if isinstance(settings.communities, Communities):
        return settings.communities
    if settings.lda_seeds:
        return from_topics(papers, settings.communities, settings.lda_seeds, progress)
    return from_graph(groundwork.similarity, groundwork.citations, settings.communities, progress)


def analyse(
    papers: pl.DataFrame,
    phrases: pl.DataFrame,
    groundwork: Groundwork,
    grouping: Callable[[], Communities],
    settings: Settings,
    progress: Progress = silent,
) -> Analysis:
    """`papers` has the column `english`, and `phrases` has `canonical`. `grouping` gives the communities."""
    progress("Following ideas", 0, 0)
    years, similarity, duplicates = papers["year"], groundwork.similarity, groundwork.duplicates
    references, citations = groundwork.references, groundwork.citations
    papers = papers.with_columns(citations=np.bincount(citations["cited"].to_numpy(), minlength=papers.height))
    roles = paper_roles(phrases, years)
    general = pl.col("canonical").is_in(general_ideas(roles, phrases, similarity, years))
    specific = roles.filter(~general)
    with pool_for("ideas", 1) as beside:
        counted = beside.submit(frequencies, phrases, papers)
        followed = beside.submit(lambda: _followed(papers, phrases, roles, counted.result(), general, settings.periods))
        progress("Finding communities", 0, 0)
        communities = named(grouping(), papers, specific, similarity).renamed(settings.names)
        members = communities.members()

        progress("Tracing influence", 0, 0)
        if settings.lda_seeds:
            scores = phrase_scores(phrases, counted.result(), years)
            links = published_links(Influence(scores, citations, duplicates, settings.uncited_weight), communities)
        else:
            uses = credited_uses(specific, similarity, citations, duplicates, settings.uncited_weight)
            links = links_of(uses, communities)
        ideas, moved, applied = followed.result()
    english = papers.filter("english")
    counts = Counts(
        references=references.height,
        references_matched={way: int((references["matched_by"] == way).sum()) for way in WAYS},
        near_duplicates=papers.height - len(set(duplicates)),
        papers_not_english=papers.height - english.height,
        papers_without_abstract=english.filter(~HAS_ABSTRACT).height,
        papers_without_year=years.null_count(),
        papers_without_community=english.height - papers[members["row"].unique()].filter("english").height,
        topics_set_aside=list(communities.set_aside),
    )
    return Analysis(
        papers=papers,
        phrases=phrases,
        roles=roles,
        ideas=ideas,
        families=family_table(ideas, roles),
        synonyms=likely_synonyms(ideas, roles, similarity),
        applications=applied,
        uses=uses_table(applied),
        movers=moved.sort("general", maintain_order=True),
        members=members,
        communities=_communities(communities, links),
        links=links,
        timeline=community_timeline(links.flows, communities.shares, years),
        key_papers=key_papers(members, roles, ideas, papers, similarity),
        citations=citations,
        neighbours=similarity.neighbours,
        settings=settings,
        counts=counts,
    )


def _followed(
    papers: pl.DataFrame,
    phrases: pl.DataFrame,
    roles: pl.DataFrame,
    frequency: pl.DataFrame,
    general: pl.Expr,
    periods: Periods | None,
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The ideas, the movers and the applications, none of which needs the communities."""
    years = comparable_years(papers)
    compared = roles.with_columns(year=pl.lit(years).gather("row"))
    moved = movers(compared, years, periods).with_columns(general=general)
    ideas = _ideas(phrases, roles, frequency, maturing(compared, years, moved), general)
    return ideas, moved, applications(roles, ideas)


def _ideas(
    phrases: pl.DataFrame, roles: pl.DataFrame, frequency: pl.DataFrame, matured: pl.DataFrame, general: pl.Expr
) -> pl.DataFrame:
    counts = roles.group_by("canonical").agg(
        pl.len().alias("papers"), pl.col(ASPECTS).sum(), first_year=pl.col("year").min(), last_year=pl.col("year").max()
    )
    forms = phrases.group_by("canonical", "phrase").len().sort(-pl.col("len").cast(pl.Int64), "phrase")
    forms = forms.filter(pl.struct("canonical", pl.col("phrase").str.to_lowercase()).is_first_distinct())
    written = forms.group_by("canonical").agg(written_as=pl.col("phrase").head(_PHRASES_SHOWN).str.join("; "))
    ideas = (
        counts.join(frequency, on="canonical")
        .join(matured, on="canonical", how="left")
        .join(written, on="canonical")
        .with_columns(general=general)
        .sort("general", "papers", "canonical", descending=[False, True, False])
    )
    return ideas.with_columns(family_heads(ideas))


def _communities(communities: Communities, links: Links) -> pl.DataFrame:
    mains = communities.members().unique("row", keep="first").group_by("number").len("papers")
    given = links.by_phrase.group_by("source", "canonical").agg(pl.col("score").sum().round(9))
    given = given.sort(-pl.col("score"), "canonical")
    gave = given.group_by(number="source").agg(gave=pl.col("canonical").head(_PHRASES_SHOWN).str.join("; "))
    return (
        communities.table.with_columns(number=pl.int_range(pl.len()), popularity=communities.shares.sum(axis=0))
        .join(mains, on="number", how="left", maintain_order="left")
        .select("number", "community", "name", "words", pl.col("papers").fill_null(0), "popularity")
        .hstack(links.ranking)
        .join(gave, on="number", how="left", maintain_order="left")
        .with_columns(communities.table["name_fit"])
    )
