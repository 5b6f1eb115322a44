"""Recognise a file by its content, and hand it to the reader of its format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import polars as pl

from groundswell.corpus.files import File, Members, folder_members, read_file, suffix, zip_members
from groundswell.corpus.formats import bibtex, binary, json_files, tagged, twitter, xml_files
from groundswell.corpus.formats.databases import recognised
from groundswell.corpus.formats.delimited import read_delimited
from groundswell.corpus.names import quoted
from groundswell.corpus.options import ReadOptions
from groundswell.corpus.sheet import Sheet
from groundswell.errors import GroundswellError

_DATA_SUFFIX = re.compile(
    r"|\.(?:[ct]sv|tab|txt|(?:nd)?jsonl?|parquet|xlsx?|ods|xml|rss|atom|ris|bib|nbib|medline|isi|ciw|zip|[\d_-]+)"
)
_NOT_DATA = re.compile(r"(?i)(?:^|/)(?:\.(?!/)|__MACOSX|~\$|_SUCCESS|(?:readme|licen[cs]e)(?:\.\w+)?$)")
_OTHER_BINARY = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"7z\xbc\xaf", b"Rar!")
_HEAD = 2**14


@dataclass(frozen=True)
class Reader:
    options: ReadOptions
    expected: frozenset[str]
    """The keys of the column names by which a header is told from a title above it."""

    def path(self, path: Path) -> Iterator[Sheet]:
        if path.is_dir() and str(path) != "-":
            yield from self._bundle(str(path), folder_members(path))
            return
        file = read_file(path)
        if binary.is_zip(file) and not binary.is_workbook(file):
            yield from self._bundle(file.name, zip_members(file))
        else:
            beside = (path.parent / name for name in twitter.ARCHIVE_COMPANIONS if suffix(file.name) == ".js")
            yield self._file(file, {it.name: partial(read_file, it) for it in beside if it.is_file()})

    def _bundle(self, name: str, members: Members) -> Iterator[Sheet]:
        """A folder or a zip archive. Of an account's archive only the posts are read, never the messages."""
        visible = [member for member in members if not _NOT_DATA.search(member)]
        posts = [member for member in visible if _holds_an_accounts_posts(member, members)]
        archives = {PurePosixPath(member).parent for member in posts}
        others = [member for member in visible if archives.isdisjoint(PurePosixPath(member).parents)]
        chosen = sorted([*posts, *(member for member in others if _DATA_SUFFIX.fullmatch(suffix(member)))])
        if not chosen:
            raise GroundswellError(f"{name}: holds no file of posts or papers. Name the files themselves.")
        left_out = sorted({*others, *(it for it in visible if _DATA_SUFFIX.fullmatch(suffix(it)))} - set(chosen))
        for member in chosen:
            beside = {it: str(PurePosixPath(member).with_name(it)) for it in twitter.ARCHIVE_COMPANIONS}
            sheet = self._file(members[member](), {it: members[at] for it, at in beside.items() if at in members})
            if left_out and member == chosen[0]:
                sheet = replace(sheet, notes=[*sheet.notes, f"files beside it were not read: {quoted(left_out, 3)}."])
            yield sheet

    def _file(self, file: File, beside: Members) -> Sheet:
        if file.data.startswith(b"PAR1"):
            return binary.read_parquet(file)
        if binary.is_workbook(file):
            return recognised(binary.read_workbook(file, self.options.sheet, self.expected))
        if binary.is_zip(file):
            raise GroundswellError(f"{file.name}: a zip archive among other files. Name it by itself, or unpack it.")
        if file.data.startswith(_OTHER_BINARY) or file.data[257:263] in (b"ustar\0", b"ustar "):
            raise GroundswellError(f"{file.name}: not a format that can be read. Unpack it, or export it as CSV.")
        data = file.utf8(xml_files.declared_encoding(file.data) or self.options.encoding)
        head = data[:_HEAD].decode(errors="ignore")
        if not data or data.isspace():
            return Sheet(file.name, "text", pl.DataFrame())
        if head.count("\0") > max(3, len(head) // 100):
            raise GroundswellError(f"{file.name}: not text in a format that can be read. Export it as CSV.")
        if twitter.ARCHIVE_START.match(data):
            return twitter.read_archive(file.name, data, beside)
        if json_files.is_json(file.name, head):
            return json_files.read_json(file.name, data, self.expected)
        if xml_files.is_xml(head):
            return xml_files.read_xml(file.name, data)
        if reader := tagged.reader_for(head):
            return reader(file.name, data.decode())
        if bibtex.is_bibtex(file.name, head):
            return bibtex.read_bibtex(file.name, data.decode())
        return recognised(read_delimited(file.name, data, self.expected))


def _holds_an_accounts_posts(member: str, members: Members) -> bool:
    name = PurePosixPath(member).name
    if name == "result.json":  # Telegram's name for it, but anyone's too.
        return bool(re.search(rb'"(?:messages|personal_information|chats)"|Telegram', members[member]().data[:_HEAD]))
    return name == "outbox.json" or bool(twitter.ARCHIVE_POSTS.fullmatch(name))
