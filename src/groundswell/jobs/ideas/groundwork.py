"""What follows from the papers alone, and can so be worked out while their phrases are being found."""

from dataclasses import dataclass

import polars as pl

from groundswell.analysis.clustering import Labels
from groundswell.jobs.ideas.canonical.abbreviations import Abbreviations
from groundswell.jobs.ideas.canonical.spelling import Spelling
from groundswell.jobs.ideas.extraction.spans import HAS_ABSTRACT
from groundswell.jobs.ideas.influence.duplicates import duplicate_groups
from groundswell.jobs.ideas.influence.references import match_references
from groundswell.jobs.ideas.similarity import Similarity
from groundswell.progress import Progress, silent

_STAGE, _STEPS = "Comparing papers", 4


@dataclass(frozen=True)
class Groundwork:
    similarity: Similarity
    abbreviations: Abbreviations
    spelling: Spelling
    references: pl.DataFrame
    """A row for each reference, with `citing`, and `cited` if it is in the corpus."""
    citations: pl.DataFrame
    """The distinct pairs among those."""
    duplicates: Labels

    @classmethod
    def of(cls, papers: pl.DataFrame, progress: Progress = silent) -> "Groundwork":
        similarity = Similarity.of(papers)
        progress(_STAGE, 1, _STEPS)
        texts = papers.select(pl.concat_str("title", "abstract", "full_text", separator=". ")).to_series()
        abbreviations, spelling = Abbreviations(texts, similarity.weights), Spelling(papers["abstract"])
        progress(_STAGE, 2, _STEPS)
        references = match_references(papers)
        citations = references.drop_nulls().unique(["citing", "cited"], maintain_order=True)
        progress(_STAGE, 3, _STEPS)
        main_texts = papers.select(pl.when(HAS_ABSTRACT).then("abstract").otherwise("title")).to_series()
        return cls(similarity, abbreviations, spelling, references, citations, duplicate_groups(main_texts))
