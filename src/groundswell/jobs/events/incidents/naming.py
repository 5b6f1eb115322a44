"""Naming an incident from all its posts, and saying what kind it is and who is blamed."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from groundswell.jobs.events.detection.encoder import KINDS, string_lists
from groundswell.jobs.events.incidents.terms import rarity, stem
from groundswell.text.names import name_key, name_words, without_legal_form

# Chosen on development streams by benchmarks/events_incidents.py.
_LEAST_VOTES, _LEAST_SHARE = 0.3, 0.12
"""A name needs this much support in all, and this much for each of the incident's posts."""
_LEAST_SHARE_OF_ATTACKER = 0.02
_LEAST_SHARE_OF_SINGLE_VICTIM = 0.4
_WEIGHT_OF_EVENT, _WEIGHT_OF_DESCRIPTION, _WEIGHT_OF_ADDRESSEE = 2.0, 0.4, 0.25
_MOST_BORROWED = 6
"""A name's votes count up to this many times its own mentions."""
_FEW_POSTS, _SHARE_OF_SOLE_VICTIM, _WEIGHT_OF_SOLE_VICTIM = 20, 0.7, 3.0
_FLOOR, _FLOORS, _PLAINLY = 0.01, {"ransomware": 0.1, "ddos": 0.1}, 0.8
"""Added to a post's probabilities. Once one post plainly gives such a cause, others may well leave it unsaid."""
_MOST_RIVALS, _MOST_ALIASES, _POSTS_FOR_AN_ALIAS = 8, 4, 3
_WORDS_IN_A_DESCRIPTION, _POSTS_FOR_A_DESCRIPTION = 3, 50
_FROM_A_COUNTRY = (
    r"\b((?:North |South )?[A-Z][a-z]{2,}(?:ese|an|i|-(?i:linked|backed)) (?i:hackers?|(?:cyber)?spies|nationals))\b"
)
_WORD = re.compile(r"[@#]?\w+(?:['.-]\w+)*|[^\w\s]")


def name_mentions(posts: pl.DataFrame) -> pl.DataFrame:
    """`post` (a position), `role`, `name`, `key` and `weight` for each name that the encoder found."""
    posts, name = posts.with_row_index("post"), pl.col("name")
    weights = {"victim": pl.col("certainty"), "event": pl.lit(1.0), "attacker": pl.lit(1.0)}
    found = pl.concat(
        posts.select("post", "wording", role=pl.lit(role), name=f"{role}s", weight=weight.cast(pl.Float32))
        .filter(name.list.len() > 0)
        .explode("name")
        for role, weight in weights.items()
    )
    # A reply starts with the handle of whoever is spoken to, who is as often a customer as the victim.
    addressed = pl.col("wording").str.extract(r"^((?:@\w+\W*)+)").str.contains("@" + name, literal=True)
    distinct = found["name"].unique()
    keys = distinct.to_frame().with_columns(key=pl.Series(map(_key, distinct), dtype=pl.String))
    return (
        found.with_columns(weight=pl.col("weight") * pl.when(addressed).then(_WEIGHT_OF_ADDRESSEE).otherwise(1))
        .join(keys.drop_nulls(), "name", maintain_order="left")
        .select("post", "role", "name", "key", pl.col("weight").cast(pl.Float32))
    )


def _unnamed_attackers(posts: pl.DataFrame) -> pl.DataFrame:
    """Mentions such as "Chinese hackers". They say less than a gang's name, and so weigh less."""
    name = pl.col("wording").str.extract(_FROM_A_COUNTRY)
    found = posts.select(post=pl.int_range(pl.len(), dtype=pl.UInt32), role=pl.lit("attacker"), name=name).drop_nulls()
    return found.with_columns(key=pl.col("name").str.to_lowercase(), weight=pl.lit(_WEIGHT_OF_DESCRIPTION, pl.Float32))


def _key(name: str) -> str | None:
    """None for a scrap of a name, such as "s" or "Corp"."""
    key = name_key(name)
    return key if (len(key) > 1 or name == "X") and without_legal_form(f"A {name}") != "A" else None


def best_spellings(counts: pl.DataFrame) -> pl.DataFrame:
    """To `name` and `count`, add the `best` spelling of that name."""
    keyed = counts.with_columns(key=pl.Series(map(name_key, counts["name"]), dtype=pl.String))
    best = _by_spelling(keyed).unique("key", keep="first").select("key", best="name")
    return keyed.join(best, "key")


def _by_spelling(counts: pl.DataFrame) -> pl.DataFrame:
    """The commonest first. Ties go to a spelling that is neither all lower nor all upper case."""
    name = pl.col("name")
    plain = (name == name.str.to_lowercase()) | (name == name.str.to_uppercase())
    return counts.sort(-pl.col("count").cast(pl.Int64), plain, name)


def describe(posts: pl.DataFrame) -> pl.DataFrame:
    """`name`, `entity`, `aliases`, `kind`, `attacker` and the name's `support` for each `group` of judged posts.

    Each group's most telling post comes first. Where its posts name nobody, `name` is a few words of that one.
    """
    mentions = pl.concat([name_mentions(posts), _unnamed_attackers(posts)])
    mentions = mentions.with_columns(posts["group"].gather(mentions["post"]))
    groups = posts.group_by("group", maintain_order=True).agg(
        size=pl.len(), wordings=pl.col("wording").head(_POSTS_FOR_A_DESCRIPTION)
    )
    role, votes, size = pl.col("role"), pl.col("votes"), pl.col("size")
    subjects = _elected(mentions.filter(role != "attacker"), groups).filter(
        votes >= (_LEAST_SHARE * size).clip(_LEAST_VOTES)
    )
    names = subjects.unique("group", keep="first", maintain_order=True)
    is_single_victim = ~pl.col("is_event") & (
        pl.col("group").is_first_distinct() | (votes >= _LEAST_SHARE_OF_SINGLE_VICTIM * size)
    )
    victims = subjects.filter(is_single_victim).unique("group", keep="first").select("group", entity="name")
    attackers = _elected(mentions.filter(role == "attacker"), groups).join(
        names.select("group", own="words"), "group", "left", maintain_order="left"
    )
    words, own = pl.col("words").list, pl.col("own").list
    is_the_victim = words.set_intersection("own").list.len() == pl.min_horizontal(words.len(), own.len())
    attackers = attackers.filter(votes >= _LEAST_SHARE_OF_ATTACKER * size, ~is_the_victim.fill_null(False))
    for table in (
        names["group", "name", "votes"],
        victims,
        _aliases(subjects, names),
        attackers.unique("group", keep="first").select("group", attacker="name"),
        _kinds(posts),
    ):
        groups = groups.join(table, "group", "left", maintain_order="left")
    unnamed = groups["name"].is_null().arg_true()
    descriptions = pl.Series(map(_description, groups["wordings"].gather(unnamed).to_list()), dtype=pl.String)
    named = groups.with_columns(support=(votes / size).fill_null(0).clip(upper_bound=1))
    return named.with_columns(groups["name"].clone().scatter(unnamed, descriptions)).drop("size", "wordings", "votes")


def _elected(mentions: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """Each group's leading names, best first. A mention also votes, in part, for the names that share its words."""
    is_event, name = pl.col("role") == "event", pl.col("name")
    spelt = mentions.group_by("group", "key", "name").agg(
        count=pl.len(),
        weight=pl.col("weight").cast(pl.Float64).sum(),
        as_event=pl.col("weight").cast(pl.Float64).filter(is_event).sum(),
    )
    names = (
        _by_spelling(spelt)
        .group_by("group", "key")
        .agg(name.first(), pl.sum("count", "weight", "as_event"), is_proper=(name != name.str.to_lowercase()).any())
        .with_columns(is_event=2 * pl.col("as_event") >= pl.col("weight"))
        .sort("group", -pl.col("weight").round(4), "key")
        .filter(pl.int_range(pl.len()).over("group") < _MOST_RIVALS)
    )
    distinct = names["name"].unique()
    words = string_lists(sorted(set(name_words(it))) for it in distinct)
    names = names.join(distinct.to_frame().with_columns(words=words), "name")
    ours, theirs = pl.col("words").list, pl.col("words_right")
    overlap = 2 * ours.set_intersection(theirs).list.len() / (ours.len() + theirs.list.len())
    lent = overlap * pl.col("weight")
    support = (
        names.select("group", "key", "words")
        .join(names["group", "words", "weight", "is_event"], "group")
        .group_by("group", "key")
        .agg(votes=lent.sum().round(4), event_votes=lent.filter("is_event").sum().round(4))
    )
    # A few posts about one victim of a mass incident go by that victim.
    is_sole = (pl.col("size") < _FEW_POSTS) & (pl.col("votes") >= _SHARE_OF_SOLE_VICTIM * pl.col("size"))
    as_victim = pl.when(is_sole).then(_WEIGHT_OF_SOLE_VICTIM).otherwise(1)
    # A slogan or a pun on the victim's name is no better for the votes that it has from that name.
    as_event = 1 + (_WEIGHT_OF_EVENT - 1) * pl.col("event_votes") / pl.col("votes")
    bias = pl.when("is_event").then(as_event).when("is_proper").then(as_victim).otherwise(_WEIGHT_OF_DESCRIPTION)
    # Nor does a rare run of two names, such as "Brisbane Australia", win on the votes of both.
    standing = pl.min_horizontal("votes", (_MOST_BORROWED * pl.col("weight")).round(4)) * bias
    table = names.join(support, ["group", "key"]).join(groups["group", "size"], "group")
    return table.sort("group", -standing, -ours.len().cast(pl.Int64), "key")


def _aliases(subjects: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The other names that are spelt like an incident's own, or that several of its posts use in its place."""
    own = names.select("group", "is_event", own_key="key", own="words", own_name="name")
    others = subjects.join(own, ["group", "is_event"], maintain_order="left").filter(pl.col("key") != pl.col("own_key"))

    def initials(name: str) -> pl.Expr:
        return pl.col(name).str.replace_all(r"\P{Lu}", "").str.to_lowercase()

    is_initials = (initials("name") == pl.col("own_key")) | (initials("own_name") == pl.col("key"))
    is_alike = (pl.col("words").list.set_intersection("own").list.len() > 0) | is_initials
    others = others.filter("is_proper", is_alike | (pl.col("count") >= _POSTS_FOR_AN_ALIAS))
    return others.group_by("group").agg(aliases=pl.col("name").head(_MOST_ALIASES).str.join("; "))


def _kinds(posts: pl.DataFrame) -> pl.DataFrame:
    """The kind that is likeliest given all of a group's posts. A vague post thereby weighs less than a plain one."""
    groups, of_post = np.unique(posts["group"].to_numpy(), return_inverse=True)
    probabilities = posts["kinds"].to_numpy().reshape(-1, len(KINDS))
    is_said = np.zeros((len(groups), len(KINDS)), bool)
    np.logical_or.at(is_said, of_post, probabilities >= _PLAINLY)
    floors = np.where(is_said, [_FLOORS.get(kind, _FLOOR) for kind in KINDS], _FLOOR)
    evidence = np.log(probabilities + floors[of_post])
    totals = np.array([np.bincount(of_post, column, len(groups)) for column in evidence.T])
    kinds = pl.Series(KINDS).gather(totals.argmax(axis=0))
    return pl.DataFrame({"group": pl.Series(groups, dtype=posts["group"].dtype), "kind": kinds})


def _description(wordings: Sequence[str]) -> str | None:
    """The run of words in the first post that is rarest, and most often shared by the others."""
    counts = Counter(term for text in wordings for term in set(map(stem, _WORD.findall(text))))
    words = _WORD.findall(wordings[0])
    stems = [stem(word) if word[0].isalpha() else "" for word in words]
    best, description = 0.0, None
    values = [counts[term] * weight for term, weight in zip(stems, rarity(stems).tolist(), strict=True)]
    for start in range(len(words)):
        end = start
        while end < min(len(words), start + _WORDS_IN_A_DESCRIPTION) and stems[end]:
            end += 1
        if (value := sum(values[start:end])) > best:
            best, description = value, " ".join(words[start:end])
    return description
