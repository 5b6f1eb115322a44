"""How likely it is that two incidents are one: named features of the pair, and a small network over them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy
from safetensors.numpy import load

from groundswell.jobs.events.detection.encoder import KINDS, MEANING_LENGTH
from groundswell.jobs.events.incidents.profiles import (
    FOLLOW_UP,
    KIND,
    MARKS,
    MEANING,
    NAMED,
    SCORE,
    START_OF_NAME,
    UNDATED,
    WHOLE_NAME,
    Floats,
    Positions,
    Profiles,
)
from groundswell.jobs.events.incidents.terms import AMOUNT, shipped_model
from groundswell.models.logistic import expit
from groundswell.models.runtime import on_all_cores

WEIGHTS_FILE = "merging.safetensors"
_GAP_SCALES = {"hours": 0.15, "a day": 1, "a week": 7, "weeks": 45}
_UNDATED_GAP = 2.0
_PHYSICAL = [KINDS.index(kind) for kind in ("disaster", "accident", "violence")]
_BRIEF = [KINDS.index(kind) for kind in ("outage", "ddos")]
_COMMERCIAL = [KINDS.index(kind) for kind in ("recall", "layoffs")]
_NAMES_AGREE = ("like names", "same name", "small's name is in large's text", "large's name is in small's text")
_PAIRS_AT_A_TIME = 30_000
# Chosen on development streams by benchmarks/events_steadiness.py.
_MOST_DOUBT, _ENOUGH_AGREEMENT, _FEW_POSTS, _MANY_POSTS = 4, 0.25, 5, 25


@cache
def _weights() -> dict[str, Floats]:
    return load(shipped_model().files[WEIGHTS_FILE])


def chance_of_same(profiles: Profiles, pairs: Positions, weights: dict[str, Floats] | None = None) -> Floats:
    """For each pair of rows, the larger first. It depends on those two alone."""
    network, comparison = weights or _weights(), Comparison(profiles)

    def chances(start: int) -> Floats:
        large, small = pairs[:, start : start + _PAIRS_AT_A_TIME]
        features = comparison.features(large, small)
        inputs = np.array([*features.values()], np.float32)
        hidden = (network["hidden.weight"] @ inputs + network["hidden.bias"][:, None]).clip(0)
        logits = network["output.weight"][0] @ hidden + network["output.bias"]
        found: Floats = expit(logits - _doubt(features, profiles.posts[small]))
        return found

    starts = range(0, pairs.shape[1], _PAIRS_AT_A_TIME)
    each = on_all_cores(chances, starts) if len(starts) > 1 else map(chances, starts)
    return np.concatenate([np.zeros(0, np.float32), *each])


def _doubt(features: dict[str, Floats], posts_of_small: Floats) -> Floats:
    """What the logit loses when two large groups go by different names, as two floods in one week do.

    The network met few such pairs. One post may well name a town that the others leave out, but not dozens.
    """
    size = ((posts_of_small - _FEW_POSTS) / (_MANY_POSTS - _FEW_POSTS)).clip(0, 1)
    # Posts on one crisis often mention another of the same week, so a name counts for less across kinds.
    disagreement = (1 - _agreement(features) * features["like kinds"] ** 2 / _ENOUGH_AGREEMENT).clip(0)
    doubt: Floats = _MOST_DOUBT * size * features["small is named"] * disagreement
    return doubt


def _agreement(features: dict[str, Floats]) -> Floats:
    agreement: Floats = np.max([features[name] for name in _NAMES_AGREE], axis=0)
    return agreement


class Comparison:
    """Works out once what each incident brings to any pair."""

    def __init__(self, profiles: Profiles) -> None:
        self._profiles, words = profiles, profiles.vocabulary
        self._weight = words.rarity**2
        self._name_weight = self._weight * (words.marks == MARKS["victim"])
        self._is_whole = words.marks == WHOLE_NAME
        self._is_start, self._is_amount = words.marks == START_OF_NAME, words.marks == AMOUNT
        self._role_weights = {role: self._weight**2 * (words.marks == MARKS[role]) for role in ("attacker", "event")}
        self._terms, self._names = terms, names = _Cells(profiles.terms), _Cells(profiles.names)
        self._amounts = terms.sum(self._is_amount) / profiles.posts
        self._text_mass, self._name_mass = terms.sum(self._weight) + 1e-6, names.sum(self._name_weight) + 1e-6
        self._text_length, self._name_length = terms.length(self._weight**2), names.length(self._name_weight**2)
        self._role_lengths = {role: names.length(it) for role, it in self._role_weights.items()}
        self._top_name = np.full(len(profiles), 1e-6, np.float32)
        np.maximum.at(self._top_name, names.rows, names.values * self._is_whole[names.terms])

    def features(self, large: Positions, small: Positions) -> dict[str, Floats]:
        found = self._words(large, small) | self._times(large, small) | self._averages(large, small)
        return found | {"names clash": found["large is named"] * found["small is named"] * (1 - _agreement(found))}

    def _words(self, large: Positions, small: Positions) -> dict[str, Floats]:
        posts = self._profiles.posts
        small_terms, small_names = self._terms.of_rows(small), self._names.of_rows(small)
        text, heard = self._terms.shared(large, *small_terms), self._names.shared(large, *small_terms)
        told, names = self._terms.shared(large, *small_names), self._names.shared(large, *small_names)

        weight = self._weight[text.terms]
        share = text.large / posts[large][text.pairs]
        together = np.sqrt(share * text.small / posts[small][text.pairs])
        typical = weight * together
        products = names.large * names.small
        whole = np.sqrt(products) * self._is_whole[names.terms]
        told_share = np.sqrt(told.large / posts[large][told.pairs])
        heard_share = np.sqrt(heard.small / posts[small][heard.pairs])
        roles = {}
        for role, lengths in self._role_lengths.items():
            roles[f"like {role}s"] = names.sum(products * self._role_weights[role][names.terms]) / (
                lengths[large] * lengths[small]
            )
            roles[f"both name {role}s"] = np.minimum(lengths[large], lengths[small]).clip(max=1)
        return roles | {
            "like text": text.sum(text.large * text.small * weight**2)
            / (self._text_length[large] * self._text_length[small]),
            "small's text is in large": text.sum(text.small * weight * np.sqrt(share)) / self._text_mass[small],
            "shared by a typical pair": np.log1p(text.sum(typical**2)),
            "shared terms": np.log1p(text.sum(typical)),
            "shared rare terms": np.log1p(text.sum(typical * weight**2)),
            "rarest shared term": text.max(typical),
            "commonest shared term": text.max(share * np.sqrt(weight)),
            "large's text is in small": text.sum(text.large * weight * np.sqrt(text.small / posts[small][text.pairs]))
            / self._text_mass[large],
            "text of small": np.log1p(self._text_mass[small] / posts[small]),
            "text of large": np.log1p(self._text_mass[large] / posts[large]),
            "shared amounts": np.log1p(text.sum(together * self._is_amount[text.terms])),
            "both give amounts": np.minimum(self._amounts[large], self._amounts[small]).clip(max=2),
            "names start alike": names.max(np.sqrt(products) * self._is_start[names.terms])
            / np.sqrt(self._top_name[large] * self._top_name[small]),
            "like names": names.sum(products * self._name_weight[names.terms] ** 2)
            / (self._name_length[large] * self._name_length[small]),
            "same name": names.max(whole) / np.sqrt(self._top_name[large] * self._top_name[small]),
            "small's name is in large's text": told.sum(told.small * self._name_weight[told.terms] * told_share)
            / self._name_mass[small],
            "large's name is in small's text": heard.sum(heard.large * self._name_weight[heard.terms] * heard_share)
            / self._name_mass[large],
            "rarity of small's name": np.log1p(self._name_length[small] / posts[small]),
            "rarity of large's name": np.log1p(self._name_length[large] / posts[large]),
            "small agrees on a name": self._top_name[small] / posts[small],
            "large agrees on a name": self._top_name[large] / posts[large],
        }

    def _times(self, large: Positions, small: Positions) -> dict[str, Floats]:
        profiles = self._profiles
        first, last = profiles.first, profiles.last
        unknown = _UNDATED_GAP * (first[large] == UNDATED)
        gap = (silence(profiles, large, small) + unknown).astype(np.float32)
        later = first[small] - first[large]
        sooner = profiles.days[large] / profiles.posts[large] - profiles.days[small] / profiles.posts[small]
        spans = {
            "small starts later": later.clip(0) + unknown,
            "small starts earlier": (-later).clip(0),
            "middles apart": abs(sooner) + unknown,
            "small's middle is earlier": sooner.clip(0),
            "span of large": last[large] - first[large],
            "span of small": last[small] - first[small],
        }
        newer = np.where(later >= 0, small, large)
        return {
            **{f"within {name}": scale / (scale + gap) for name, scale in _GAP_SCALES.items()},
            **{name: np.log1p(days.astype(np.float32)) / 3 for name, days in spans.items()},
            "the newer is a follow-up": profiles.totals[newer, FOLLOW_UP] / profiles.posts[newer],
        }

    def _averages(self, large: Positions, small: Positions) -> dict[str, Floats]:
        profiles = self._profiles
        ours, theirs = profiles.totals[large], profiles.totals[small]
        means = [(side[:, : KIND.stop] / side[:, :1]).T for side in (ours, theirs)]
        kinds = (means[0][KIND] + means[1][KIND]) / 2
        ours, theirs = ours[:, MEANING], theirs[:, MEANING]
        sizes = profiles.posts[large], profiles.posts[small]
        across, within = np.vecdot(ours, theirs), (np.vecdot(ours, ours) + 1e-6, np.vecdot(theirs, theirs) + 1e-6)
        return {
            "like meaning": across / np.sqrt(within[0] * within[1]),
            "meaning of a typical pair": across / (sizes[0] * sizes[1] * MEANING_LENGTH**2),
            "large hangs together": within[0] / (sizes[0] * MEANING_LENGTH) ** 2,
            "like kinds": np.sqrt(means[0][KIND] * means[1][KIND]).sum(axis=0),
            "physical": kinds[_PHYSICAL].sum(axis=0),
            "brief": kinds[_BRIEF].sum(axis=0),
            "commercial": kinds[_COMMERCIAL].sum(axis=0),
            "size of large": np.log(profiles.posts[large].clip(max=300)) / 3,
            "size of small": np.log(profiles.posts[small].clip(max=100)) / 3,
            "score of large": means[0][SCORE],
            "score of small": means[1][SCORE],
            "large is named": means[0][NAMED],
            "small is named": means[1][NAMED],
        }


def silence(profiles: Profiles, ones: Positions, others: Positions) -> np.ndarray:
    """The days between the end of one incident and the start of the other, or 0 if they overlap."""
    first, last = profiles.first, profiles.last
    days: np.ndarray = np.maximum(first[ones] - last[others], first[others] - last[ones]).clip(0)
    return days


class _Cells:
    """A term matrix as plain arrays. SciPy's operations have a fixed cost, which a watch would pay for each post."""

    def __init__(self, matrix: scipy.sparse.csr_array) -> None:
        self._starts, self._sizes, self._width = matrix.indptr, matrix.indptr[1:] - matrix.indptr[:-1], matrix.shape[1]
        self.rows = np.arange(len(self._sizes)).repeat(self._sizes)
        self.terms, self.values = matrix.indices, matrix.data
        self._places = self.rows * self._width + self.terms

    def sum(self, weights: np.ndarray, power: int = 1) -> Floats:
        """For each row, given a weight for each term."""
        cells = self.values**power * weights.take(self.terms)
        return np.bincount(self.rows, cells, len(self._sizes)).astype(np.float32)

    def length(self, weights: Floats) -> Floats:
        return np.sqrt(self.sum(weights, 2)) + np.float32(1e-6)

    def of_rows(self, rows: Positions) -> tuple[Positions, Positions, Floats]:
        """Each cell of these rows: the position of its row among them, its term and its value."""
        sizes = self._sizes[rows]
        owners = np.arange(len(rows)).repeat(sizes)
        cells = (self._starts[rows] + sizes - sizes.cumsum())[owners] + np.arange(len(owners))
        return owners, self.terms[cells], self.values[cells]

    def shared(self, large: Positions, pairs: Positions, terms: Positions, values: Floats) -> _Shared:
        """The small sides' cells are looked up in the large sides, so a huge incident costs little more than a post."""
        sought = large[pairs] * self._width + terms if len(self._places) else pairs[:0]
        cells = self._places[:-1].searchsorted(sought)
        found = (self._places[cells] == sought).nonzero()[0]
        return _Shared(len(large), pairs[found], terms[found], self.values[cells[found]], values[found])


@dataclass(frozen=True)
class _Shared:
    """A cell for each term that both sides of a pair have, with each side's value."""

    count: int
    pairs: Positions
    terms: Positions
    large: Floats
    small: Floats

    def sum(self, values: Floats) -> Floats:
        return np.bincount(self.pairs, values, self.count).astype(np.float32)

    def max(self, values: Floats) -> Floats:
        highest = np.zeros(self.count, np.float32)
        np.maximum.at(highest, self.pairs, values)
        return highest
