import json
import os
import subprocess
import sys
import traceback
from importlib.util import find_spec
from xml.etree import ElementTree

import polars as pl
import pytest

from groundswell import GroundswellError, PhraseTagger, evaluate_ideas, ideas, train_tagger
from groundswell.jobs.ideas.extraction.decoding import opening
from groundswell.report import render

needs_parser = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs spaCy's English pipeline")


@pytest.fixture(scope="module")
def by_venue(papers):
    return ideas(papers, community_column="venue", names={"Charts": "Drawing"})


def test_phrases_point_into_the_text_and_share_a_name(by_venue, papers):
    for row in by_venue.phrases.join(papers, on="id").iter_rows(named=True):
        assert row[row["field"]][row["start"] : row["end"]] == row["phrase"]
    markov = by_venue.phrases.filter(pl.col("phrase").str.contains("Markov|HMM"), aspect="technique")
    assert markov["id"].n_unique() == 15
    assert markov["canonical"].n_unique() == 1


def test_influence_runs_from_the_first_user_to_the_borrower_and_is_traced_to_a_citation(by_venue):
    assert by_venue.communities["name"].to_list() == ["Speech", "Genes", "Drawing"]
    assert by_venue.communities["influence"][2] == 0
    carrier = by_venue.carriers.filter(source="Speech", target="Genes").row(0, named=True)
    assert "Markov" in carrier["canonical"]
    assert (carrier["source_paper"], carrier["target_paper"], carrier["cited"]) == ("Speech-1992", "Genes-1995", True)
    assert "5 of 5 references matched a paper in the corpus." in by_venue.summary()


def test_a_link_that_rests_on_one_paper_says_so(by_venue, papers):
    assert not any("may be chance" in line for line in by_venue.summary())
    pair = ideas(papers.filter(pl.col("id").is_in(["Speech-1992", "Genes-1995"])), community_column="venue")
    assert any(line.endswith("That rests on only 2 uses, so it may be chance.") for line in pair.summary())


def test_saved_files(by_venue, tmp_path):
    by_venue.save(tmp_path)
    assert {"id", "year", "title", "community", "venue", "shelf"} <= set(pl.read_csv(tmp_path / "papers.csv").columns)
    links = by_venue.influence.filter(pl.col("source") != pl.col("target"))
    graph = ElementTree.parse(tmp_path / "influence.graphml")
    assert len(graph.findall(".//{*}node")) == 3
    assert sum(float(data.text) for data in graph.findall(".//{*}edge/{*}data")) == pytest.approx(links["score"].sum())
    network = json.loads((tmp_path / "influence.vosviewer.json").read_text())["network"]
    assert [link["strength"] for link in network["links"]] == pytest.approx([links["score"].sum()])


@pytest.mark.parametrize("method", ["graph", "paper"])
def test_both_methods_find_the_fields_and_give_the_same_tables_under_any_hash_seed(papers, method, tmp_path):
    papers.write_ndjson(tmp_path / "papers.jsonl")
    command = [sys.executable, "-c", "from groundswell.cli import main; main()", "ideas", "papers.jsonl"]
    command += ["--method", method]
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    subprocess.run([*command, "--communities", "3", "-o", "there"], cwd=tmp_path, env=environment, check=True)
    result = ideas(tmp_path / "papers.jsonl", communities=3, method=method)
    result.save(tmp_path / "here")
    for name in result.tables():
        assert (tmp_path / "here" / f"{name}.csv").read_bytes() == (tmp_path / "there" / f"{name}.csv").read_bytes()
    fields = result.papers.select("venue", "community_name").unique()
    assert fields.height == fields["community_name"].n_unique() == 3
    assert "speech recognition" in fields.filter(venue="Speech")["community_name"].item().lower()
    assert result.communities.select("best_rank", "name_fit").row(0) == (1, 1)


def test_title_year_and_abstract_are_enough(papers, tmp_path):
    papers.head(3).select(Title="title", Year=pl.Series([1990, 1991, 1992]), Abstract="abstract").write_csv(
        tmp_path / "a.csv"
    )
    result = ideas(tmp_path / "a.csv")
    assert result.papers.height == 3
    assert "citations were not used" in render(result.page())


@pytest.mark.parametrize("texts", [["We tag words using decision trees."], ["?", "1 2"]])
def test_a_few_undated_texts_give_a_result(texts, tmp_path):
    result = ideas(texts)
    assert result.papers.height == len(texts)
    assert result.influence.is_empty()
    assert "at least two years" in result.save(tmp_path).read_text(encoding="utf-8")


def test_a_long_abstract_is_read_to_its_end_but_its_notice_is_not():
    research = "The results were then checked once more. " * 60 + "We segment images using conditional random fields."
    phrases = ideas([research + " © 2019 Neural Network Press Ltd. All rights reserved."]).phrases
    assert "conditional random fields" in phrases["phrase"]
    assert phrases["end"].max() <= len(research)


def test_a_paper_is_shared_among_the_values_of_a_list(papers):
    frame = papers.head(3).with_columns(tags=pl.Series([["A", "b"], [" a"], []]))
    result = ideas(frame, community_column="tags")
    assert result.memberships.select("community", "share").rows() == [("A", 0.5), ("b", 0.5), ("A", 1)]
    assert "Influence leaves out 1 paper with no community." in result.summary()


def test_papers_without_an_abstract_are_counted(papers):
    result = ideas(papers.head(3).with_columns(abstract=pl.Series(["We parse.", None, " "])))
    assert any(line.startswith("Only a title was read for 2 papers") for line in result.summary())


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"communities": 2, "community_column": "venue"}, "not both"),
        ({"communities": 4}, "from 1 to 3"),
        ({"community_column": "journal name"}, 'no column "journal name"'),
        ({"uncited_weight": 2}, "`uncited_weight`"),
        ({"method": "lda"}, "graph or paper"),
        ({"rounds": 3}, "`extractor='patterns'`"),
        ({"model": "nowhere"}, "no model here"),
        ({"stop_phrases": "nowhere.txt"}, "nowhere.txt"),
        ({"community_column": "venue", "names": {"Maps": "x"}}, 'no community "Maps"'),
    ],
)
def test_bad_options_say_what_to_do(papers, options, advice):
    with pytest.raises(GroundswellError, match=advice):
        ideas(papers.head(3), **options)


@needs_parser
def test_patterns_run_on_parsed_text(papers):
    result = ideas(papers.head(6), extractor="patterns", community_column="venue", rounds=0)
    found = result.phrases.filter(id="Charts-1990", field="abstract").select("aspect", "phrase").rows()
    assert {("technique", "simulated annealing"), ("domain", "graph drawing")} <= set(found)
    assert result.patterns.filter(trigger="use", dependency="dobj")["matches"].item() == 6


@needs_parser
def test_patterns_are_scored_by_round(papers):
    labels = pl.DataFrame({"id": ["Charts-1990"], "aspect": ["technique"], "phrase": ["simulated annealing"]})
    scores = evaluate_ideas(papers, phrases=labels, background=papers.head(6), extractor="patterns", rounds=7)
    assert scores.filter(aspect="technique").select("round", "recall").rows() == [(0, 1), (5, 1), (7, 1)]


def test_spans_outside_the_text_are_refused():
    paper = {"id": "p", "title": "Short", "abstract": "Short.", "spans": [{"start": 0, "end": 99, "label": "FOCUS"}]}
    with pytest.raises(GroundswellError, match="Paper p: each span"):
        evaluate_ideas(pl.DataFrame([paper]))


def test_training_adapts_the_tagger_to_a_users_spans(tmp_path):
    pytest.importorskip("torch").set_num_threads(1)  # On a busy machine, threads spend their time waiting.
    span = {"start": 14, "end": 21, "label": "technique"}
    paper = pl.DataFrame([{"title": "", "abstract": "It was a calm evening outside.", "spans": [span]}])
    train_tagger(paper, tmp_path / "model", epochs=4)
    before, after = (next(PhraseTagger(model).probabilities(paper)) for model in (None, tmp_path / "model"))
    evening = before.starts == len(opening("")) + span["start"]
    assert after.probabilities[evening, 1] > 2 * before.probabilities[evening, 1]
    assert after.probabilities[~evening, 1].max() < after.probabilities[evening, 1]


@needs_parser
@pytest.mark.parametrize("options", [{"extractor": "patterns", "as_published": True}, {"extractor": "noun-phrases"}])
def test_a_text_without_words_has_no_phrases(options):
    assert ideas(["?"], **options).phrases.is_empty()


def test_a_technique_does_not_rise_because_old_papers_lack_abstracts(papers):
    charts = pl.concat([papers.filter(venue="Charts")] * 4).with_columns(id=pl.int_range(pl.len()))
    charts = charts.with_columns(pl.format("Graph drawing {}", "id").alias("title"))
    result = ideas(charts.with_columns(pl.when(pl.col("year") >= 1995).then("abstract")), community_column="venue")
    assert result.trends.filter(canonical="simulated annealing")["year"].min() == 1995
    assert not any("on the rise" in line for line in result.summary())


@pytest.mark.parametrize("venues", [2, 3])
def test_a_vosviewer_file_has_three_items_and_links_or_places(papers, venues, tmp_path):
    ideas(papers.head(venues), community_column="venue").save(tmp_path)
    path = tmp_path / "influence.vosviewer.json"
    assert path.exists() == (venues == 3)
    if path.exists():
        network = json.loads(path.read_bytes())["network"]
        assert not network["links"]
        assert len({(item["x"], item["y"]) for item in network["items"]}) == 3


def test_uses_say_which_method_serves_which_problem(by_venue):
    markov = by_venue.uses.filter(pl.col("technique").str.contains("Markov"))
    assert markov.select("domain", "papers", "first_year", "first_paper").head(2).rows() == [
        ("speech recognition", 10, 1990, "Speech-1990"),
        ("gene prediction", 5, 1995, "Genes-1995"),
    ]
    assert by_venue.uses.filter(pl.col("technique") == pl.col("domain")).is_empty()


def test_the_reading_list_has_the_first_and_the_most_cited(by_venue):
    markov = by_venue.key_papers.filter(pl.col("key_to").str.contains("Markov"), kind="idea")
    assert markov.select("why", "id").head(2).rows() == [("first", "Speech-1990"), ("most cited", "Speech-1992")]
    typical = by_venue.key_papers.filter(kind="community", why="most typical")
    assert [paper.split("-")[0] for paper in typical["id"]] == typical["community"].to_list()
    assert typical.height == 3


def test_networks_of_phrases_and_papers_link_their_own_items(by_venue, tmp_path):
    by_venue.save(tmp_path)
    for name, label in (("phrases", "simulated annealing"), ("papers", "A study of graph drawing")):
        network = json.loads((tmp_path / f"{name}.vosviewer.json").read_bytes())["network"]
        assert label in {item["label"] for item in network["items"]}
        pairs = [(link["source_id"], link["target_id"]) for link in network["links"]]
        assert len(pairs) == len(set(pairs)) > 0
        assert {end for pair in pairs for end in pair} <= {item["id"] for item in network["items"]}


def test_papers_in_another_language_are_flagged_and_form_no_community(papers):
    abstract = (
        "Nous étudions la traduction des mots rares dans les textes, et nous proposons une méthode pour les trouver."
    )
    french = papers.head(6).with_columns(
        id="fr-" + pl.col("id"), title=pl.lit("Une étude sur la traduction des mots"), abstract=pl.lit(abstract)
    )
    result = ideas(pl.concat([papers, french]))
    flagged = result.papers.filter(~pl.col("english"))
    assert flagged.select("id", "title").equals(french.select("id", "title"))
    assert flagged["community"].is_null().all()
    assert result.phrases.join(french, on="id").is_empty()
    assert "Text that is not in English was left unread in 6 papers." in result.summary()
    assert ideas(french).summary()[0] == "No technique was found in 6 papers."


def test_no_leader_is_named_where_two_communities_mirror_each_other(papers):
    mixed = papers.filter(venue="Speech")
    twins = pl.concat(mixed.with_columns(id=name + pl.col("id"), venue=pl.lit(name)) for name in "AB")
    assert any(line.startswith("No community clearly") for line in ideas(twins, community_column="venue").summary())


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_any_number_of_communities_can_be_asked_for(papers, count):
    result = ideas(papers, communities=count)
    assert result.papers["community"].n_unique() == result.communities["name"].n_unique() == count


@pytest.mark.parametrize("stage", ["Finding phrases", "Following ideas"])
def test_a_cancelled_run_leaves_no_thread_at_work(stage):
    def cancel(now, *_):
        if now == stage:
            raise KeyboardInterrupt

    papers = [
        {"title": f"Parsing {number}", "abstract": f"We parse texts of kind{number % 9}."} for number in range(150)
    ]
    with pytest.raises(KeyboardInterrupt):
        ideas(pl.DataFrame(papers), progress=cancel)
    at_work = {it.name for frame in sys._current_frames().values() for it in traceback.extract_stack(frame)}
    assert not at_work & {"find_communities", "_resampled", "of", "_followed"}


def test_the_title_names_the_commonest_domains(by_venue, papers):
    commonest = by_venue.ideas.sort("domain", descending=True, maintain_order=True)["canonical"][0]
    assert by_venue.page().title.startswith(f"Ideas in {papers.height} papers on {commonest}")
    assert ideas(papers.head(1)).page().title == "Ideas in 1 paper"
