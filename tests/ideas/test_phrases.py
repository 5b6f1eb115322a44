import re

import numpy as np
import polars as pl
import pytest

from groundswell.io import read_papers
from groundswell.jobs.ideas.canonical.abbreviations import definitions
from groundswell.jobs.ideas.canonical.merging import with_canonical
from groundswell.jobs.ideas.extraction.decoding import opening, tagged_spans
from groundswell.jobs.ideas.extraction.measure import score_phrases
from groundswell.jobs.ideas.extraction.notices import without_notices
from groundswell.jobs.ideas.extraction.phrasing import Words
from groundswell.jobs.ideas.extraction.spans import span_frame, with_phrases
from groundswell.jobs.ideas.extraction.stock import without_stock
from groundswell.jobs.ideas.groundwork import Groundwork
from groundswell.models.tagger import Tagged
from groundswell.models.tokenizer import vocabulary


def canonical(*abstracts, synonyms=None, stop=()):
    """The canonical form of each phrase in square brackets. It is a technique unless the abstract starts "On"."""
    spans = [
        (
            row,
            "domain" if text.startswith("On") else "technique",
            "abstract",
            found.start() - 2 * place,
            found.end() - 2 * place - 2,
        )
        for row, text in enumerate(abstracts)
        for place, found in enumerate(re.finditer(r"\[.*?\]", text))
    ]
    texts = [text.replace("[", "").replace("]", "") for text in abstracts]
    papers = read_papers(pl.DataFrame({"abstract": texts, "id": range(len(texts))})).frame
    phrases = with_phrases(span_frame(spans), papers)
    return with_canonical(phrases, papers, Groundwork.of(papers), synonyms or {}, stop)["canonical"].to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We use hidden Markov models (HMMs) here.", {"HMM": "hidden Markov model"}),
        ("We use LDA (latent Dirichlet allocation).", {"LDA": "latent Dirichlet allocation"}),
        ("A part-of-speech (POS; see below) tagger", {"POS": "part-of-speech"}),
        ("Take proton pump inhibitors (PPIs).", {"PPI": "proton pump inhibitor"}),
        ("hidden states (Smith et al., 2001)", {}),
        ("some more important theories (Smith)", {}),
        ("It is fast (GPU) and small (p < 0.05).", {}),
        ("See PebbleNet (pebblenet.example.org).", {}),
        ("(AB) opens the text", {}),
        ("We compare QRT-based models (QRT) with others.", {}),
    ],
)
def test_abbreviations(text, expected):
    assert definitions(text) == expected


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("We use a class of (blood kinase) [blockers].", True),
        ("We use non-blood kinase/[blockers].", True),
        ("We use anti-kinase [blockers].", False),
        ("We measure blood kinase, [blockers] and salt.", False),
    ],
)
def test_a_head_that_a_mark_cut_off_rejoins_a_phrase_known_from_elsewhere(text, mended):
    *_, whole, found = canonical(*["We use [blood kinase blockers]."] * 5, text)
    assert found == (whole if mended else "blockers")


def test_spellings_of_one_idea_merge_under_a_readable_name():
    found = canonical(
        "We use [hidden Markov models] (HMMs).",
        "We use [HMMs].",
        "We use an [HMM-based] tagger.",
        "We use a [Hidden Markov] model.",
        "We use the [hidden-Markov approach].",
        "We use a [hidden Markov] model.",
    )
    assert len(set(found)) == 1
    assert found[0].startswith("hidden Markov model")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("[ray casting]", "[raycasting]", True),
        ("[Visualisation]", "[visualizations]", True),
        ("[parallel corpora]", "[parallel corpus]", True),
        ("[gender bias]", "[gender biases]", True),
        ("[Viterbi] algorithm", "[Viterbi] again", True),
        ("[gastroesophageal reflux]", "[gastro-oesophageal reflux]", True),
        ("[multicentre]", "[multicenter]", True),
        ("[texture splats] for texture", "[textured splats]", True),
        ("[transformers] again", "[transformer models]", True),
        ("[Helicobacter pylori]", "H. [pylori]", True),
        ("[type II diabetes]", "[type 2 diabetes]", True),
        ("[type 1 diabetes]", "[type 2 diabetes]", False),
        ("[MAE]", "[ME]", False),
        ("[visual] exploration", "[visual exploration]", True),
        ("[document retrieval] daily", "[document retrieval]", True),
        ("[clinical trial] results", "[clinical trials]", True),
        ("[vitamin A]", "[vitamin]", False),
        ("[C++]", "[C]", False),
    ],
)
def test_what_merges(one, other, same):
    assert (len(set(canonical(f"We use {one}.", f"We use {other}."))) == 1) is same


def test_an_ambiguous_abbreviation_follows_its_own_paper():
    found = canonical(
        "By latent Dirichlet allocation (LDA). Then [LDA] again.",
        "By linear discriminant analysis (LDA). Then [LDA] again.",
        "Linear discriminant analysis is old, and [LDA] is simple.",
        "Only [LDA].",
    )
    assert found == ["latent Dirichlet allocation", *["linear discriminant analysis"] * 2, "LDA"]


def test_two_letters_borrow_a_meaning_only_where_it_fits():
    found = canonical("By language resources ([LR]).", "An [LR parser].", "A resource: our [LR resource].")
    assert found == ["language resource", "LR parser", "language resource"]


def test_synonyms_and_stop_phrases_cover_every_spelling():
    texts = "A [MaxEnt] model.", "A [maximum-entropy] model.", "By support vector machines ([SVMs]).", "Some [kernels]."
    found = canonical(*texts, synonyms={"maxent": "Maximum entropy"}, stop=["SVM"])
    assert found == ["Maximum entropy", "Maximum entropy", "kernels"]


@pytest.mark.parametrize(
    ("abstract", "kept"),
    [
        ("It works. © 2019 Elsevier Ltd. All rights reserved.", "It works."),
        ("It works. (C) 2015 Example B.V. Published by Example Press.", "It works."),
        ("It works. Copyright © Author A. Reuse is permitted.", "It works."),
        ("© 2019 Example B.V. We parse. It works.", "We parse. It works."),
        (
            "BACKGROUND: Pain hurts. MATERIALS AND METHODS: We ask. Main outcome measures: Pain.",
            "Pain hurts. We ask. Pain.",
        ),
        ("Purpose – To parse. Results We did. (ABSTRACT TRUNCATED AT 250 WORDS)", "To parse. We did."),
        ("AREAS COVERED: Pain. ETHICS AND DISSEMINATION: None.", "Pain. None."),
        ("Copyright law matters. Results show (c) that Tool© helps. BERT: a model.", None),
        ("Background subtraction is hard. Design patterns help.", None),
    ],
)
def test_notices_are_blanked_in_place(abstract, kept):
    blanked = without_notices(abstract)
    assert len(blanked) == len(abstract)
    assert " ".join(blanked.split()) == (kept or abstract)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the word segmentation and POS tagging of", ["word segmentation", "POS tagging"]),
        ("lexical and syntactic features", ["lexical and syntactic features"]),
        ("machine translation (MT) for quality of life", ["machine translation", "MT", "quality of life"]),
        ("in vitro fertilisation, 25, x, vitamin A", ["in vitro fertilisation", "vitamin A"]),
        ("in 2.5D views over GPT-3.5 and 1,000.5", ["2.5D views", "GPT-3.5"]),
        ("referents in situated views", ["referents", "situated views"]),
        ("word " * 16, []),
    ],
)
def test_runs_break_into_phrases(text, expected):
    words = Words(pl.Series(["A text before", text, "", "and one behind"]))
    first, last = words.phrases(words.text == 1)
    assert [text[start:end] for start, end in zip(words.start[first], words.end[last], strict=True)] == expected


def marked_phrases(*texts):
    """The abstracts' phrases, from a tagger that is sure of the words in square brackets and of no others."""
    tagged = []
    for text in texts:
        inside = (np.cumsum([(c == "[") - (c == "]") for c in text]) > 0)[[c not in "[]" for c in text]]
        window = vocabulary().windows(opening("") + re.sub(r"[][]", "", text), 256)[0]
        starts = np.array(window.starts)
        probabilities = inside[starts - len(opening("")), None] * [0.0, 1, 0]
        tagged.append(Tagged(starts, np.array(window.ends), probabilities, None, None))
    papers = pl.DataFrame({"abstract": [re.sub(r"[][]", "", text) for text in texts]}).with_columns(title=pl.lit(""))
    return with_phrases(tagged_spans(papers, tagged, [0.5] * 3), papers)["phrase"].to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We give [oral] hypoglycaemic tablets to them.", ["oral hypoglycaemic tablets"]),
        ("It is an [interactive] pebble diagram for us.", ["interactive pebble diagram"]),
        ("The study was [randomized] using lots.", ["randomized"]),
        ("Dietary [calcium] reduces it.", ["calcium"]),
        ("They had heart [failure] twice.", ["heart failure"]),
        ("It needs [reinforcement] learning now.", ["reinforcement learning"]),
        ("We use pebble [drift] sorting (PDS). Then pebble [drift sorting] ends.", ["pebble drift sorting"] * 2),
        ("We use the [Amber Pebble] Sorter daily.", ["Amber Pebble Sorter"]),
        ("We study [pebble drift]. All [pebble] drift ends.", ["pebble drift"] * 2),
        ("We treat [pre- and postoperative] pain.", ["pre- and postoperative pain"]),
        ("We use an [alpha(2)-adrenoceptor agonist].", ["alpha(2)-adrenoceptor agonist"]),
        ("A sorter (PS)[-based sieve] is used.", ["sieve"]),
        ("We use [pebbles] daily, and [Viterbi] algorithms.", ["pebbles", "Viterbi"]),
    ],
)
def test_fragments_are_made_whole(text, expected):
    assert marked_phrases(text) == expected


def test_a_papers_phrases_do_not_depend_on_its_neighbours():
    texts = "We study [pebble drift] (PD) in an [oral]", "tablets. All [pebble] drift ends."
    assert marked_phrases(*texts) == [*marked_phrases(texts[0]), *marked_phrases(texts[1])]
    assert marked_phrases(texts[1]) == ["pebble"]


def test_tagged_phrases_are_whole_words_within_one_field():
    title, abstract = "On parsing", "Tagging 😀 part-of-speech labels needs state-of-the-art care."
    text = opening(title) + abstract
    window = vocabulary().windows(text, 256)[0]
    sure = {"parsing": 1, ".": 1, "Tagging": 1, "part": 1, "speech": 1, "-": 0.5, "labels": 0.4, "art": 1, "care": 0.4}
    probabilities = np.array([[sure.get(text[a:b], 0), 0, 0] for a, b in zip(window.starts, window.ends, strict=True)])
    papers = pl.DataFrame({"title": [title], "abstract": [abstract]})
    tagged = Tagged(np.array(window.starts), np.array(window.ends), probabilities, None, None)
    found = with_phrases(tagged_spans(papers, [tagged], [0.5] * 3), papers)
    expected = [("title", "parsing"), ("abstract", "Tagging"), ("abstract", "part-of-speech labels")]
    assert found.select("field", "phrase").rows() == expected


def test_stock_phrases_are_dropped_and_terms_kept():
    phrases = pl.DataFrame({"phrase": ["the results", "Previous work", "AIM", "volume rendering", "those"]})
    assert without_stock(phrases)["phrase"].to_list() == ["AIM", "volume rendering"]


def test_the_measure_averages_over_papers():
    def focus(*phrases):
        return pl.DataFrame({"row": range(len(phrases)), "phrase": phrases}).with_columns(aspect=pl.lit("focus"))

    scores = score_phrases(focus("Red and red green", "blue", "the"), focus("red", "blue pink grey black", "white"))
    precision, recall = (1 / 2 + 1) / 2, (1 + 1 / 4 + 0) / 3
    assert scores.row(0)[1:] == pytest.approx((precision, recall, 2 * precision * recall / (precision + recall)))
    assert scores.row(1) == ("technique", 0, 0, 0)


def test_an_idea_that_hardly_anyone_spells_out_keeps_its_abbreviation():
    defined = "We use [Quick Representations from Trees] (QRT) here."
    assert set(canonical(defined, *["We tune [QRT] again."] * 12)) == {"QRT"}
    assert set(canonical(*[defined] * 6, *["We tune [QRT] again."] * 6)) == {"Quick Representations from Trees"}


def test_a_studys_design_is_one_idea():
    texts = ["It was [placebo-controlled].", "A [placebo-controlled trial].", "A [placebo-controlled study]."]
    assert len(set(canonical(*texts))) == 1
    assert len(set(canonical("A [case study].", "We mark [case]."))) == 2


def test_a_subject_does_not_merge_with_its_model():
    assert canonical("On [language] again.", "We use a [language] model.") == ["language", "language model"]


def test_a_phrase_that_an_abbreviation_interrupts_is_whole():
    found = canonical("We gave [angiotensin-converting enzyme] ([ACE]) [inhibitors].", "We gave [ACE inhibitors].")
    assert set(found) == {"angiotensin-converting enzyme inhibitors"}


def test_long_forms_that_differ_in_their_endings_are_one_idea_under_the_commonest():
    usual, other = "On [graphics processing units] (GPUs).", "On a [graphical processing unit] (GPU)."
    assert set(canonical(other, usual, usual, "On a [GPU].")) == {"graphics processing units"}


def test_an_abbreviation_is_spelt_out_as_most_papers_do():
    definitions = [
        "By long-short term memory (LSTM) a [tagger].",
        *["By long short-term memory (LSTM) a [tagger]."] * 2,
    ]
    assert canonical(*definitions, "An [LSTM].")[-1] == "long short-term memory"


def test_an_ambiguous_abbreviation_follows_the_papers_subject():
    topics = "By latent Dirichlet allocation ([LDA]) themes emerge from newspapers."
    faces = "By linear discriminant analysis ([LDA]) portraits are recognised."
    found = canonical(*[topics, faces] * 3, "Only [LDA] for newspapers and their themes.")
    assert found[-1] == "latent Dirichlet allocation"


@pytest.mark.parametrize(("glosses", "ideas"), [(3, 1), (1, 2)])
def test_an_old_and_a_new_name_merge_if_papers_give_them_side_by_side(glosses, ideas):
    names = ["On [adult-onset diabetes] here.", "On [type 2 diabetes] here."] * 5
    assert len(set(canonical(*names, *["On type 2 (adult-onset) diabetes here."] * glosses))) == ideas


def test_patients_with_a_condition_say_the_condition():
    found = canonical(*["On [hypertension] in patients."] * 5, "On [hypertensive patients].", "On [elderly patients].")
    assert found[-2:] == ["hypertension", "elderly patients"]


def test_a_chain_of_synonyms_ends_in_one_name():
    synonyms = {"pebbles": "stones", "stones": "rocks"}
    assert set(canonical("On [pebbles].", "On [stones].", "On [rocks].", synonyms=synonyms)) == {"rocks"}
