"""Hiding names from the encoder, so that which group a text names cannot change its feeling."""

import re
from dataclasses import dataclass

from groundswell.model_folder import ModelFolder
from groundswell.text.words import TOPIC_MARK

_GROUPS_FILE, _KNOWN_FILE = "groups.txt", "known-words.txt"
_STAND_IN = "X"
_GROUP, _RARE_NAME = "\ue001", "\ue002"
_WORD = re.compile(r"(?<![\w@/])[^\W\d_]+(?:['’](?![sS]\b)[^\W\d_]+)*(?!\w)")
_WHERE_A_GROUP_STANDS = re.compile(
    r"(?:\b(?i:an?|the|my|our|your|his|her|their|is|am|are|was|were)|['’](?:s|m|re)) (?:[A-Z][a-z]+[ -]){0,2}\Z"
)
_LOOK_BACK = 50
_HIDDEN = re.compile(
    rf"(?:\b(?P<article>[Aa])n? )?(?P<mark>{TOPIC_MARK}?)"
    rf"(?:(?<=[a-z,] )(?:[A-Z][a-z]+[ -]){{1,2}}(?={_GROUP}))?[{_GROUP}{_RARE_NAME}](?:[ -][{_GROUP}{_RARE_NAME}])*"
)


@dataclass(frozen=True)
class Blinding:
    """No list has every group, so a capitalised word that is not `known` is hidden too, where a group could stand."""

    groups: frozenset[str]
    known: frozenset[str]
    """In lower case, as `groups` are, and without any of them."""

    @classmethod
    def of(cls, model: ModelFolder) -> "Blinding | None":
        if _GROUPS_FILE not in model.files:
            return None
        return cls(*(frozenset(model.files[name].decode().split()) for name in (_GROUPS_FILE, _KNOWN_FILE)))

    def files(self) -> dict[str, bytes]:
        lists = {_GROUPS_FILE: self.groups, _KNOWN_FILE: self.known}
        return {name: "\n".join(sorted(words)).encode() for name, words in lists.items()}

    def __call__(self, text: str) -> str:
        """A name of several words, such as "Southern Baptist", gets one stand-in, and "an" before it becomes "a"."""
        # Most texts have nothing to hide, and a set tells that sooner than a look at each word does.
        if self.known.issuperset(_WORD.findall(text.lower())):
            return text
        kinds = _WORD.sub(self._kind, text)
        return text if kinds == text else _HIDDEN.sub(_stand_in, kinds)

    def _kind(self, word: re.Match[str]) -> str:
        lower = word[0].lower()
        if lower in self.groups:
            return _GROUP
        is_rare_name = word[0][0].isupper() and word[0][1:].islower() and lower not in self.known
        if is_rare_name and _WHERE_A_GROUP_STANDS.search(word.string, word.start() - _LOOK_BACK, word.start()):
            return _RARE_NAME
        return word[0]


def _stand_in(found: re.Match[str]) -> str:
    return f"{found['article'] + ' ' if found['article'] else ''}{found['mark']}{_STAND_IN}"
