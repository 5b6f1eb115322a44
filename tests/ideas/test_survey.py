"""General ideas, families and synonyms, on an invented corpus of six diseases whose phrases are given."""

import random

import polars as pl
import pytest

from groundswell.jobs.ideas.analysis import Settings, analyse, find_communities
from groundswell.jobs.ideas.canonical.merging import with_canonical
from groundswell.jobs.ideas.extraction.spans import span_frame, with_phrases
from groundswell.jobs.ideas.groundwork import Groundwork

DISEASES = ["gout", "asthma", "anaemia", "eczema", "malaria", "rickets"]


def corpus(numbers):
    rows, spans = [], []
    for row, number in enumerate(numbers):
        chance, disease = random.Random(number), DISEASES[number % 6]
        phrases = {
            disease if number % 5 else f"chronic {disease}": ["focus", "domain"],
            chance.choice([f"zor{disease} injection", f"zor{disease} injectors"]): ["technique"],
            "medicine": ["focus", "domain"],
            chance.choice(
                ["blinded trial", "blinded trial", "MRI", "".join(chance.sample("bdfgkmpz", 6)) + " trial"]
            ): ["technique"],
        }
        text = (
            ", ".join(phrases) + ". " + " ".join(f"{disease}{chance.choice('abcdefghijklmnopqrst')}" for _ in range(9))
        )
        rows.append({"id": str(number), "title": "", "abstract": text, "year": 2000 + number % 7})
        for phrase, aspects in phrases.items():
            spans += [(row, it, "abstract", text.index(phrase), text.index(phrase) + len(phrase)) for it in aspects]
    blank = dict.fromkeys(("doi", "first_author", "volume", "page"), pl.lit(None, pl.String))
    papers = pl.DataFrame(rows).with_columns(
        full_text=pl.lit(""), english=True, references=pl.lit([], pl.List(pl.String)), **blank
    )
    return papers, with_phrases(span_frame(spans), papers)


def analysed(numbers, synonyms=None):
    papers, phrases = corpus(numbers)
    groundwork = Groundwork.of(papers)
    phrases = with_canonical(phrases, papers, groundwork, synonyms or {}, ())
    return analyse(papers, phrases, groundwork, lambda: find_communities(papers, groundwork, Settings()), Settings())


@pytest.fixture(scope="module")
def whole():
    return analysed(range(300))


def test_the_fields_name_and_its_designs_are_general_and_carry_no_influence(whole):
    general = set(whole.ideas.filter("general")["canonical"])
    assert general == {"medicine", *(name for name in whole.ideas["canonical"] if name.endswith("trial"))}
    assert whole.ideas["general"].is_sorted()
    assert "MRI" in whole.links.carriers["canonical"]
    assert not general & set(whole.links.carriers["canonical"])


def test_a_narrower_idea_rolls_up_and_a_paper_counts_once(whole):
    assert whole.families.filter(family="gout").select("papers", "members").rows() == [(50, "gout; chronic gout")]


def test_suggested_synonyms_can_be_passed_back(whole):
    suggested = dict(whole.synonyms.select("phrase", "canonical").rows())
    assert sorted(min(pair) for pair in suggested.items()) == sorted(f"zor{it} injection" for it in DISEASES)
    merged = analysed(range(300), suggested).ideas.filter(pl.col("canonical").str.starts_with("zor"))
    assert merged["papers"].to_list() == [50] * 6


def test_communities_are_the_diseases_with_or_without_a_tenth_of_the_papers(whole):
    for analysis in (whole, analysed([number for number in range(300) if number % 10 != 3])):
        mains = analysis.members.unique("row", keep="first").sort("row").select(analysis.community("number"))
        for name, number in zip(mains.to_series(), analysis.papers["id"], strict=True):
            assert DISEASES[int(number) % 6] in name.lower()
        assert analysis.communities.height == 6
