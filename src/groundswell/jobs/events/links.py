"""How likely it is that a post is about the same incident as an earlier one.

A small network scores pairs from their victims, their distance in time and their words. Only pairs that share a
victim or a word, or that are neighbours in time, are scored, so the cost grows in line with the number of posts.
"""

from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load
from scipy import sparse

from groundswell.jobs.events.features import common_terms, subjects, term_matrix, unit_rows, words
from groundswell.jobs.events.names import name_key, name_words
from groundswell.text.model_folder import SHIPPED, ModelFolder
from groundswell.text.pieces import vocabulary
from groundswell.text.stop_words import STOP_WORDS

KIND = "incident-links"
WEIGHTS_FILE = "links.safetensors"

_EARLIER_WITH_NAME, _EARLIER_WITH_WORD, _EARLIER_IN_TIME = 6, 2, 5
_STEM, _MOST_WORDS = 6, 40
_GAP_SCALES = (3, 24, 24 * 7, 24 * 45, 24 * 365)
_UNDATED_GAP = 48.0
_NEIGHBOURS = 15
_PAIRS_AT_A_TIME = 10_000
_LONGEST_SILENCE = 24 * 60
_CUES = {
    "repeat": r"\b(?:again|another|second|third|new)\b",
    "live": r"\b(?:is|are|goes|currently) (?:down|offline|under|being|having|experiencing)\b"
    r"|\b(?:breaking|ongoing|right now)\b",
    "fresh": r"\b(?:hit|hits|suffer|confirm|disclos|announc|admit|knock|takes? down|investigating)",
    "sequel": r"\b(?:update|after|following)",
    "analysis": r"\b(?:post.?mortem|lesson|learn|analy|behind|inside|(?:why|how|what)\b|detail|cost|linked"
    r"|anniversary)",
    "aftermath": r"\b(?:fine[ds]?\b|settle|sentenc|arrest|charged|plead|guilty|lawsuit|sue[ds]\b|jail|prison|indict"
    r"|last year|(?:months|years?) (?:ago|later|after)|post.?mortem)",
}


def scored_pairs(posts: pl.DataFrame) -> pl.DataFrame:
    """`later`, `earlier`, `logit` and `same_subject`, for posts (`date`, `wording`, `victims`) in date order."""
    pairs, features = pair_features(posts)
    weights = _weights()
    hidden = np.tanh(features @ weights["hidden.weight"].T + weights["hidden.bias"])
    return pairs.with_columns(logit=hidden @ weights["output.weight"][0] + weights["output.bias"])


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    return load(ModelFolder.load(SHIPPED / "links", KIND).files[WEIGHTS_FILE])


def pair_features(posts: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.float32]]:
    terms = _terms(posts)
    pairs = _candidates(terms)
    later, earlier = pairs["later"].to_numpy(), pairs["earlier"].to_numpy()
    hours = (posts["date"].dt.epoch("s") / 3600).to_numpy()
    gap = np.nan_to_num(hours[later] - hours[earlier], nan=_UNDATED_GAP)

    def shared(ours: sparse.csr_array, theirs: sparse.csr_array | None = None) -> NDArray[np.float32]:
        return np.asarray(ours[later].multiply((ours if theirs is None else theirs)[earlier]).sum(axis=1))

    keys = common_terms(terms["keys"], least=1)
    all_keys, main_key = term_matrix(terms["keys"], keys), term_matrix(terms["keys"].list.head(1), keys)
    stems = common_terms(pl.concat([terms["stems"], terms["name_stems"]]), least=1)
    in_text, in_name = term_matrix(terms["stems"], stems), term_matrix(terms["name_stems"], stems)
    holders = 1 + in_text.sum(axis=0)
    rarity = sparse.diags_array(np.log((len(posts) + 20) / holders))
    names, text = unit_rows(in_name @ rarity), unit_rows(in_text @ rarity)
    story = unit_rows((in_text - in_text.multiply(in_name)) @ rarity)
    bursts = unit_rows(in_text @ sparse.diags_array(_burstiness(in_text, hours)))

    same_key, like_name, like_text = shared(all_keys) > 0, shared(names), shared(text)
    names_theirs, theirs_names = shared(names.power(2), in_text), shared(in_text, names.power(2))
    named = np.asarray(all_keys.sum(axis=1)) > 0
    lone = main_key @ _burstiness(main_key, hours)
    meaning = _alike(subjects(posts["wording"].to_list()), later, earlier)
    is_name, is_odd = in_name.sum(axis=0) > 0, pl.Series(stems, dtype=pl.String).is_in(_odd_stems(posts)).to_numpy()
    # Hours between posts around this time: in a quiet stream, a likeness is less often a coincidence.
    around = np.clip(np.arange(len(posts)) + np.array([[-_NEIGHBOURS], [_NEIGHBOURS]]), 0, len(posts) - 1)
    pace = np.nan_to_num(np.diff(hours[around], axis=0)[0]) / (2 * _NEIGHBOURS)
    cues = posts.select(**{name: pl.col("wording").str.contains(f"(?i){cue}") for name, cue in _CUES.items()})
    columns = [
        *(scale / (scale + gap) for scale in _GAP_SCALES),
        np.log(later - earlier) / 5,
        shared(main_key),
        same_key,
        like_name,
        names_theirs,
        theirs_names,
        like_text,
        shared(story),
        shared(bursts),
        meaning,
        *(np.log1p(shared(in_text @ sparse.diags_array(kind / holders), in_text) * 4) for kind in (1, is_odd, is_name)),
        np.log1p(pace[later]) / 5,
        named[later],
        named[earlier],
        lone[later],
        *cues.to_numpy()[later].T,
    ]
    same_subject = same_key | (np.max([like_name, names_theirs, theirs_names, like_text], axis=0) >= 0.45)
    # After a long silence, a post is about a new incident unless it plainly looks back.
    looks_back = (cues["aftermath"] | (cues["analysis"] & ~cues["live"] & ~cues["repeat"])).to_numpy()
    possible = (gap <= _LONGEST_SILENCE) | looks_back[later]
    features = np.stack(columns, axis=1, dtype=np.float32)
    return pairs.with_columns(same_subject=same_subject).filter(possible), features[possible]


def _terms(posts: pl.DataFrame) -> pl.DataFrame:
    victims = posts["victims"].to_list()
    keys = [[key for name in names for key in _keys(name)] for names in victims]
    name_stems = [[word for name in names for word in (*name_words(name), name_key(name))] for names in victims]
    stems = pl.element().filter(~pl.element().is_in(sorted(STOP_WORDS))).str.head(_STEM).head(_MOST_WORDS)
    return posts.select(
        keys=pl.Series(keys, dtype=pl.List(pl.String)),
        name_stems=pl.Series(name_stems, dtype=pl.List(pl.String)).list.eval(stems),
        stems=words(pl.col("wording")).list.eval(stems),
    )


def _odd_stems(posts: pl.DataFrame) -> list[str]:
    """The stems of words that are not everyday English, such as the name of a worm: those of several pieces."""
    distinct = posts.select(words(pl.col("wording")).explode().drop_nulls().unique()).to_series()
    return [word[:_STEM] for word in distinct if len(vocabulary().windows(word, 8, most=1)[0].ids) > 3]


def _keys(name: str) -> list[str]:
    """A long name also goes by its initials."""
    every = name_words(name)
    spelt_out = every, [word for word in every if word not in STOP_WORDS]
    return [name_key(name), *("".join(word[0] for word in parts) for parts in spelt_out if len(parts) > 2)]


def _candidates(terms: pl.DataFrame) -> pl.DataFrame:
    def latest(term: pl.Expr, count: int) -> list[pl.LazyFrame]:
        holders = terms.lazy().with_row_index("later").select("later", term=term.list.unique()).explode("term")
        later = pl.col("later")
        return [holders.select(later, "term", earlier=later.shift(by).over("term")) for by in range(1, count + 1)]

    everything = pl.col("keys").list.head(0).list.concat(pl.lit(""))
    pairs = [
        *latest(pl.col("keys").list.concat("name_stems"), _EARLIER_WITH_NAME),
        *latest(pl.col("stems"), _EARLIER_WITH_WORD),
        *latest(everything, _EARLIER_IN_TIME),
    ]
    return pl.concat(pairs).drop_nulls().select("later", "earlier").unique().sort("later", "earlier").collect()


def _alike(vectors: NDArray[np.float32], later: NDArray[np.int64], earlier: NDArray[np.int64]) -> NDArray[np.float32]:
    """Cosines, once what all the posts have in common is taken out."""
    vectors = vectors - vectors.sum(axis=0) / (len(vectors) + 20)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    parts = np.array_split(np.stack([later, earlier]), 1 + len(later) // _PAIRS_AT_A_TIME, axis=1)
    return np.concatenate([np.vecdot(vectors[ours], vectors[theirs]) for ours, theirs in parts])


def _burstiness(matrix: sparse.csr_array, hours: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each column, the share of its posts that fall in its busiest month, pulled down where it has few."""
    months = np.unique(np.nan_to_num(hours) // (24 * 30), return_inverse=True)[1]
    by_month = sparse.csr_array((np.ones(len(months)), (months, np.arange(len(months))))) @ matrix
    return np.asarray((by_month.max(axis=0).toarray() / (by_month.sum(axis=0) + 1)) ** 2)
