import random
from collections import defaultdict
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from groundswell.jobs.ideas.communities.membership import Communities
from groundswell.jobs.ideas.influence.duplicates import duplicate_groups
from groundswell.jobs.ideas.influence.links import community_timeline, given_to_others, lift, links_of, ranking
from groundswell.jobs.ideas.influence.uses import credited_uses
from groundswell.jobs.ideas.paper.carriers import published_links
from groundswell.jobs.ideas.paper.influence import Influence, frequencies, phrase_scores
from groundswell.jobs.ideas.similarity import Similarity
from groundswell.jobs.ideas.trends.roles import paper_roles

PAPERS, COMMUNITIES, PHRASES = 14, 3, "pqrs"


def pairs_frame(pairs, *names):
    return pl.DataFrame(list(pairs), dict.fromkeys(names, pl.UInt32), orient="row")


class World:
    def __init__(self, seed, uncited):
        chance = random.Random(seed)
        self.uncited = uncited
        self.years = [chance.choice([None, 2000, 2001, 2001, 2005, 2009]) for _ in range(PAPERS)]
        self.shares = np.array([[chance.choice([0, 0.2, 0.7]) for _ in range(COMMUNITIES)] for _ in range(PAPERS)])
        self.mentions = [
            (chance.randrange(PAPERS), chance.choice(PHRASES), chance.sample(["focus", "technique", "domain"], size))
            for size in [1, 2] * 20
        ]
        self.z = {phrase: chance.randint(10, 30) for phrase in PHRASES}
        self.cites = [(chance.randrange(PAPERS), chance.randrange(PAPERS)) for _ in range(60)]
        self.groups = np.array([chance.randrange(7) for _ in range(PAPERS)])
        phrases = pl.DataFrame(
            {"row": row, "canonical": phrase, "aspect": aspect, "field": "abstract", "start": start}
            for start, (row, phrase, aspects) in enumerate(self.mentions)
            for aspect in aspects
        ).cast({"row": pl.UInt32})
        self.roles = paper_roles(phrases, pl.Series(self.years, dtype=pl.Int32))
        frequency = pl.DataFrame({"canonical": list(self.z), "frequency": list(self.z.values())})
        self.influence = Influence(
            phrase_scores(phrases, frequency, pl.Series(self.years, dtype=pl.Int32)),
            pairs_frame(self.cites, "citing", "cited"),
            self.groups,
            uncited,
        )

    def score(self, community, phrase, paper, aspect=None):
        """Equation 1."""
        count = sum(m[:2] == (paper, phrase) and (aspect is None or aspect in m[2]) for m in self.mentions)
        return count / self.z[phrase] * self.shares[paper, community]

    def terms(self):
        """Every term of equation 2."""
        for first, second, phrase in product(range(PAPERS), range(PAPERS), PHRASES):
            before, after = self.years[first], self.years[second]
            if before and after and after > before and self.groups[first] != self.groups[second]:
                weight = 1 if (second, first) in self.cites else self.uncited
                given = [self.score(source, phrase, first) for source in range(COMMUNITIES)]
                taken = [self.score(target, phrase, second, "technique") for target in range(COMMUNITIES)]
                for (source, target), term in np.ndenumerate(np.outer(given, taken) * weight):
                    if term:
                        yield source, target, {"year": before, "canonical": phrase}, (first, second), term


@pytest.mark.parametrize(("seed", "uncited"), [(0, 0.5), (1, 0.5), (2, 0), (3, 1), (4, 0.3)])
def test_flows_equal_a_direct_loop_over_the_equations(seed, uncited):
    world = World(seed, uncited)
    terms = list(world.terms())
    for by in ("year", "canonical"):
        expected = defaultdict(float)
        for source, target, groups, _, term in terms:
            expected[groups[by], source, target] += term
        flows = world.influence.flows(sparse.csr_array(world.shares), by)
        assert expected
        assert {tuple(key): score for *key, score in flows.iter_rows()} == pytest.approx(expected)
    outward = [sum(t[-1] for t in terms if t[0] == source != t[1]) for source in range(COMMUNITIES)]
    assert given_to_others(flows, COMMUNITIES) == pytest.approx(outward)


@pytest.mark.parametrize("uncited", [0, 0.5])
def test_each_carrier_names_a_pair_of_papers_that_counted(uncited):
    world = World(5, uncited)
    communities = Communities.numbered(sparse.csr_array(world.shares))
    counted = {(source, target, groups["canonical"], *pair) for source, target, groups, pair, _ in world.terms()}
    found = published_links(world.influence, communities).carriers
    assert found.height
    assert set(found.select("source", "target", "canonical", "earlier", "later").iter_rows()) <= counted
    assert found["cited"].to_list() == [pair in world.cites for pair in found.select("later", "earlier").iter_rows()]


def credited(world):
    chance = random.Random(0)
    texts = [
        " ".join(chance.sample(["oak", "ash", "elm", "fir", "yew", "box"] + [f"tree{n}" for n in range(9)], 4))
        for _ in range(PAPERS)
    ]
    similarity = Similarity.of(pl.DataFrame({"abstract": texts}).with_columns(title=pl.lit(""), full_text=pl.lit("")))
    citations = pairs_frame(world.cites, "citing", "cited")
    return credited_uses(world.roles, similarity, citations, world.groups, world.uncited), similarity.weights.toarray()


@pytest.mark.parametrize(("seed", "uncited"), [(0, 0.5), (2, 0), (3, 1)])
def test_credited_uses_equal_a_loop_over_all_pairs(seed, uncited):
    world = World(seed, uncited)
    uses, vectors = credited(world)
    held, raw = world.roles.drop_nulls("year").to_dicts(), {}
    for user in (it for it in held if it["technique"]):
        earlier = [it for it in held if it["canonical"] == user["canonical"] and it["year"] < user["year"]]
        for giver in (it for it in earlier if world.groups[it["row"]] != world.groups[user["row"]]):
            related = min(1, vectors[giver["row"]] @ vectors[user["row"]] / 0.35) ** 3
            if weight := 1 if (user["row"], giver["row"]) in world.cites else uncited * related:
                raw[giver["row"], user["row"], user["canonical"]] = (
                    weight * (1 if giver["focus"] else 0.6) / len(earlier) ** 0.5
                )
    expected = {
        key: it / (1 + sum(raw[other] for other in raw if other[0] == key[0])) ** 0.5 for key, it in raw.items()
    }
    assert expected
    found = {tuple(key): score for *key, score in uses.select("row", "user", "canonical", "score").rows()}
    assert found == pytest.approx(expected, rel=1e-5)


def test_links_split_each_use_by_shares_and_their_carriers_add_up():
    world = World(1, 0.5)
    uses = credited(world)[0]
    links = links_of(uses, Communities.numbered(sparse.csr_array(world.shares)))
    flows = sum(
        np.outer(world.shares[a], world.shares[b]) * it for a, b, it in uses.select("row", "user", "score").rows()
    )
    assert links.ranking["influence"].to_list() == pytest.approx(flows.sum(axis=1) - flows.diagonal())
    assert links.carriers.height and not (links.carriers["source"] == links.carriers["target"]).any()
    for (source, target), carriers in links.carriers.group_by("source", "target"):
        assert (carriers["score"].sum(), carriers["share"].sum()) == pytest.approx((flows[source, target], 1))
    assert links.carriers.join(
        uses, left_on=["earlier", "later", "canonical"], right_on=["row", "user", "canonical"], how="anti"
    ).is_empty()


def test_lift_evens_out_pairs_and_papers_as_a_plain_loop_does():
    world = World(1, 0.5)
    uses, shares = credited(world)[0], world.shares
    given = np.zeros(shares.shape)
    for earlier, later, score in uses.group_by("row", "user").agg(pl.col("score").sum()).rows():
        given[earlier] += score ** (1 / 3) * (shares[later].sum() - shares[later])
    table = links_of(uses, Communities.numbered(sparse.csr_array(shares))).ranking
    assert table["lift"].to_list() == pytest.approx(lift((shares * given**0.5).sum(axis=0), shares.sum(axis=0)))


def test_size_alone_wins_no_rank_and_reruns_give_its_range():
    influence, sizes = np.array([[30.0, 20, 1], [30, 5, 1]]), np.array([300.0, 100, 100])
    table = ranking(influence, sizes, lift(influence, sizes))
    assert table["expected_influence"].to_list() == pytest.approx([30.6, 10.2, 10.2])
    assert table.select("rank", "best_rank", "worst_rank").rows() == [(2, 1, 2), (1, 1, 2), (3, 3, 3)]
    assert ranking(influence, sizes)["rank"].to_list() == [1, 2, 3]


def test_frequency_counts_whole_words_whether_extracted_or_not():
    papers = pl.DataFrame(
        {"title": ["Ray casting"], "abstract": ["Ray-casting models beat array casting. Ray casting!"]}
    )
    phrases = pl.DataFrame({"phrase": ["Ray casting", "Ray-casting models"], "field": ["title", "abstract"]})
    phrases = phrases.with_columns(row=0, start=0, canonical=pl.lit("ray casting"))
    assert frequencies(phrases, papers).rows() == [("ray casting", 3)]


def test_near_duplicates_are_joined_by_pairs_that_share_over_four_fifths():
    chance = random.Random(0)
    originals = [[f"w{chance.randrange(5000)}" for _ in range(50)] for _ in range(12)]
    texts = [
        [*words[changed:], *(f"x{chance.randrange(10**9)}" for _ in range(changed))]
        for words in originals
        for changed in (0, 4, 9, 10, 25)
    ]
    texts += [[], [], *[originals[0]] * 30]
    expected = {
        (first, second)
        for (first, one), (second, other) in product(enumerate(map(set, texts)), repeat=2)
        if first != second and one and len(one & other) / max(len(one), len(other)) > 0.8
    }
    links = sparse.csr_array((np.ones(len(expected)), np.array(sorted(expected)).T), (len(texts),) * 2)
    groups, found = sparse.csgraph.connected_components(links)[1], duplicate_groups(pl.Series(map(" ".join, texts)))
    assert ((found[:, None] == found) == (groups[:, None] == groups)).all()


def test_timelines_are_smoothed_over_two_years_and_sum_to_one():
    years = pl.Series([2000, 2001, 2004, None], dtype=pl.Int32)
    shares = sparse.csr_array([[1.0, 0], [0, 1], [0, 1], [1, 0]])
    flows = pl.DataFrame({"year": [2000, 2001, 2000], "source": [0, 1, 1], "target": [1, 0, 1], "score": [1.0, 3, 9]})
    first = community_timeline(flows, shares, years).filter(number=0)
    assert first["popularity"].to_list() == pytest.approx([3 / 5, 2 / 5, 0])
    assert first["influence"].to_list() == pytest.approx([3 / 9, 2 / 11, 0])
