"""Recognise a file by its content, and hand it to the reader of its format."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Literal

import polars as pl

from groundswell.engine import PARTS_FOLDER
from groundswell.errors import GroundswellError
from groundswell.io.chunk import Chunk
from groundswell.io.columns.names import quoted
from groundswell.io.formats import json_values, xml_files
from groundswell.io.formats.scholarly import bibtex, tagged
from groundswell.io.formats.scholarly.databases import recognised
from groundswell.io.formats.social import slack, twitter
from groundswell.io.formats.tables import binary, delimited
from groundswell.io.options import ReadOptions
from groundswell.io.sources.files import (
    PACKED,
    File,
    Members,
    folder_members,
    joined,
    read_file,
    suffix,
    unchanged,
    zip_members,
)

_DATA_SUFFIX = re.compile(
    r"|\.(?:[ct]sv|tab|txt|(?:nd)?jsonl?|parquet|xlsx?|ods|xml|rss|atom|ris|bib|nbib|medline|isi|ciw|zip|[\d_-]+)"
)
_NOT_DATA = re.compile(
    rf"(?i)(?:^|/)(?:\.(?!/)|{PARTS_FOLDER}/|__MACOSX|~\$|_SUCCESS|(?:readme|licen[cs]e)(?:\.\w+)?$)"
)
_OTHER_BINARY = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"7z\xbc\xaf", b"Rar!")
_HEAD = 2**14
_LINES_TO_JUDGE = 20

Chunks = Iterator[Chunk]
"""One file or frame as a run of chunks, at least one."""


@dataclass(frozen=True)
class Input:
    """What one task reads: a file, or the files in a zip archive."""

    files: Callable[[], Iterator[Chunks]]
    paths: Sequence[Path] = ()
    """All that it reads from. Without any, only this process can read it, and only once."""
    held: bool = False
    """Whether it is in memory already."""


@dataclass(frozen=True)
class Reader:
    options: ReadOptions
    expected: frozenset[str]
    """The keys of the column names by which a header is told from a title above it."""

    def inputs(self, path: Path) -> list[Input]:
        if path.is_dir():
            members = folder_members(path)
            if export := slack.export_members(members):
                return [Input(partial(_one, slack.read_export, str(path), members), [path / it for it in export])]
            return [
                Input(partial(self._member, member, beside, notes), [path / it for it in names])
                for names, member, beside, notes in _chosen(str(path), members)
            ]
        read = partial(read_file, path.absolute(), str(path))
        if not path.exists():
            read()  # Says so before any other file is read.
        companions = [path.with_name(name) for name in twitter.ARCHIVE_COMPANIONS if suffix(path.name) == ".js"]
        beside: Members = {it.name: partial(read_file, it.absolute(), str(it)) for it in companions if it.is_file()}
        return [Input(partial(self.named, read, beside), [path, *companions] if path.is_file() else ())]

    def named(self, read: Callable[[], File], beside: Members) -> Iterator[Chunks]:
        """A file that the user named, which may be a zip archive."""
        file = binary.opened(read())
        if binary.is_zip(file) and not binary.is_workbook(file):
            with unchanged(file):
                if slack.export_members(members := zip_members(file)):
                    yield slack.read_export(file.name, members)
                    return
                for _, member, companions, notes in _chosen(file.name, members):
                    yield from self._member(member, companions, notes)
        else:
            yield self._file(file, beside)

    def _member(self, read: Callable[[], File], beside: Members, notes: list[str]) -> Iterator[Chunks]:
        yield (replace(it, notes=[*it.notes, *notes]) for it in self._file(binary.opened(read()), beside))

    def _file(self, file: File, beside: Members) -> Chunks:
        if file.data.startswith(b"PAR1"):
            with unchanged(file):
                yield from binary.read_parquet(file)
        elif binary.is_workbook(file):
            yield recognised(binary.read_workbook(file, self.options.sheet, self.expected))
        elif binary.is_zip(file):
            raise GroundswellError(f"{file.name}: a zip archive among other files. Name it by itself, or unpack it.")
        elif file.data.startswith(_OTHER_BINARY) or file.data[257:263] in (b"ustar\0", b"ustar "):
            raise GroundswellError(f"{file.name}: not a format that can be read. Unpack it, or export it as CSV.")
        else:
            lines = file.lines(self.options.encoding, xml_files.declared_encoding(file.data))
            yield from self._text(file.name, _opening(file.name, lines), lines, beside)

    def _text(self, name: str, opening: bytes, rest: Iterator[bytes], beside: Members) -> Chunks:
        def whole() -> bytes:
            return joined(name, chain([opening], rest))

        format = _text_format(name, opening)
        if format == "empty":
            yield Chunk(name, "text", pl.DataFrame())
        elif format == "binary":
            raise GroundswellError(f"{name}: not text in a format that can be read. Export it as CSV.")
        elif format == "x-archive":
            yield twitter.read_archive(name, whole(), beside)
        elif format == "json":
            from groundswell.io.formats.json_files import json_chunks  # It loads the shape of every known export.

            named = list(chain(*self.options.named_columns().values()))
            yield from json_chunks(name, opening, rest, self.expected, named)
        elif format == "xml":
            yield xml_files.read_xml(name, whole())
        elif format == "tagged" and (reader := tagged.reader_for(opening[:_HEAD].decode(errors="ignore"))):
            yield reader(name, whole().decode())
        elif format == "bibtex":
            yield bibtex.read_bibtex(name, whole().decode())
        else:
            yield from map(recognised, delimited.delimited_chunks(name, opening, rest, self.expected))


def _text_format(
    name: str, opening: bytes
) -> Literal["empty", "binary", "x-archive", "json", "xml", "tagged", "bibtex", "delimited"]:
    head = opening[:_HEAD].decode(errors="ignore")
    if not opening or opening.isspace():
        return "empty"
    if head.count("\0") > max(3, len(head) // 100):
        return "binary"
    if twitter.ARCHIVE_START.match(opening):
        return "x-archive"
    if json_values.is_json(name, head):
        return "json"
    if xml_files.is_xml(head):
        return "xml"
    return "tagged" if tagged.reader_for(head) else "bibtex" if bibtex.is_bibtex(name, head) else "delimited"


def holds_lines(name: str, opening: bytes) -> bool:
    """Whether a file that opens with these bytes is JSON Lines, a table as text, or a post on each line."""
    if PACKED.match(opening) or opening.startswith((b"PAR1", *_OTHER_BINARY)) or binary.is_zip(File(name, opening)):
        return False
    if (format := _text_format(name, opening)) == "json":
        # Two records stand in for those still to be written.
        return json_values.is_json_lines(name, opening[: opening.rfind(b"\n") + 1] + b"{}\n{}\n")
    return format in ("empty", "delimited")


def _one(read: Callable[[str, Members], Chunks], name: str, members: Members) -> Iterator[Chunks]:
    yield read(name, members)


def _opening(name: str, blocks: Iterator[bytes]) -> bytes:
    """As many blocks as it takes to tell the format and the layout."""

    def enough() -> Iterator[bytes]:
        size = lines = 0
        for block in blocks:
            yield block
            if not block.isspace():
                size, lines = size + len(block), lines + block.count(b"\n")
            if size >= delimited.SAMPLE_BYTES and lines >= _LINES_TO_JUDGE:
                return

    return joined(name, enough())


def _chosen(name: str, members: Members) -> Iterator[tuple[list[str], Callable[[], File], Members, list[str]]]:
    """For each file to read in a folder or archive: the names that bear on it, itself, its companions, and any note.

    Of an account's archive only the posts are read, never the messages.
    """
    visible = [member for member in members if not _NOT_DATA.search(member)]
    posts = [member for member in visible if _holds_an_accounts_posts(member, members)]
    archives = {PurePosixPath(member).parent for member in posts}
    others = [member for member in visible if archives.isdisjoint(PurePosixPath(member).parents)]
    chosen = sorted([*posts, *(member for member in others if _DATA_SUFFIX.fullmatch(suffix(member)))])
    if not chosen:
        raise GroundswellError(f"{name}: holds no file of posts or papers. Name the files themselves.")
    left_out = sorted({*others, *(it for it in visible if _DATA_SUFFIX.fullmatch(suffix(it)))} - set(chosen))
    for member in chosen:
        places = {it: str(PurePosixPath(member).with_name(it)) for it in twitter.ARCHIVE_COMPANIONS}
        beside = {it: members[at] for it, at in places.items() if at in members}
        notes = [f"files beside it were not read: {quoted(left_out, 3)}."] if left_out and member == chosen[0] else []
        yield [member, *places.values(), *(left_out if notes else ())], members[member], beside, notes


def _holds_an_accounts_posts(member: str, members: Members) -> bool:
    name = PurePosixPath(member).name
    if name == "result.json":  # Telegram's name for it, but anyone's too.
        return bool(re.search(rb'"(?:messages|personal_information|chats)"|Telegram', members[member]().data[:_HEAD]))
    return name == "outbox.json" or bool(twitter.ARCHIVE_POSTS.fullmatch(name))
