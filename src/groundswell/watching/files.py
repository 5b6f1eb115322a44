"""Standard input, and a file that grows or is rotated."""

import os
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import polars as pl

from groundswell.errors import GroundswellError
from groundswell.watching.lines import Lines
from groundswell.watching.source import Piece, Setting, Source
from groundswell.watching.state import digest

_CHUNK, _MARKED = 2**18, 2**10
_LOOK_EVERY = 0.05
_ROTATED = r"[._-](?:old|\d[\d._T:-]*)"


class Stream(Source):
    """Standard input, or a pipe with a name."""

    def __init__(self, path: Path | None, setting: Setting) -> None:
        super().__init__(str(path or "standard input"), None, setting)
        self._path, self._lines = path, Lines(self.name, setting)

    def pieces(self, position: Any) -> Iterator[Piece]:
        with self._path.open("rb") if self._path else nullcontext(sys.stdin) as stream:
            # Unbuffered, because Python cannot exit while a thread waits inside a buffered read.
            while not self.setting.stop.is_set() and (data := os.read(stream.fileno(), _CHUNK)):
                yield Piece(data)
        yield Piece(b"")

    def posts(self, pieces: list[Piece]) -> Iterator[pl.DataFrame]:
        yield self._lines.posts(b"".join(piece.data for piece in pieces), final=not pieces[-1].data)


class Place(NamedTuple):
    """An offset, and a digest of the bytes just before it. That tells the file under any name, and any copy of it."""

    offset: int = 0
    mark: str = digest(b"")
    inode: int = 0

    def read(self, file: BinaryIO, size: int) -> Piece | None:
        """What follows this place, or None if the file does not have it."""
        before = min(self.offset, _MARKED)
        file.seek(self.offset - before)
        data = file.read(before + size)
        if digest(data[:before]) != self.mark:
            return None
        reached = Place(self.offset + len(data) - before, digest(data[-_MARKED:]), os.fstat(file.fileno()).st_ino)
        return Piece(data[before:], reached)

    def is_in(self, path: Path) -> bool:
        with suppress(OSError), path.open("rb", buffering=0) as file:
            return self.read(file, 0) is not None
        return False


class GrowingFile(Source):
    def __init__(self, path: Path, setting: Setting) -> None:
        super().__init__(str(path), digest(os.fsencode(path.absolute())), setting)
        self._path = path
        self._lines: Lines | None = None

    def pieces(self, position: Any) -> Iterator[Piece]:
        place = Place(*position["place"]) if position else Place()
        while not self.setting.stop.is_set():
            path, place = self._unread(place)
            try:
                with path.open("rb", buffering=0) as file:
                    place, is_current = yield from self._follow(file, place, path == self._path)
            except FileNotFoundError:  # It is being rotated.
                is_current = True
            except OSError as error:
                raise GroundswellError(f"{path}: cannot be read ({error.strerror}). Check its permissions.") from error
            if is_current and self.setting.once:
                yield Piece(b"")
                return
            self.setting.stop.wait(_LOOK_EVERY * is_current)

    def _follow(self, file: BinaryIO, place: Place, is_current: bool) -> Generator[Piece, None, tuple[Place, bool]]:
        """Read while the file is worth holding. Returns the place reached, and whether the writer is still there."""
        while not self.setting.stop.is_set():
            is_current = is_current and not self._has_replaced(file)
            if (piece := place.read(file, _CHUNK)) is None:
                return place, False
            if piece.data:
                place = piece.place
                yield piece
            elif not is_current or self.setting.once or os.name == "nt":  # Windows cannot rotate an open file.
                return place, is_current
            else:
                self.setting.stop.wait(_LOOK_EVERY)
        return place, True

    def _has_replaced(self, file: BinaryIO) -> bool:
        """A writer may go on in the old file until it has written to the new one."""
        with suppress(FileNotFoundError):
            current = self._path.stat()
            return not os.path.samestat(current, os.fstat(file.fileno())) and current.st_size > 0
        return False

    def _unread(self, place: Place) -> tuple[Path, Place]:
        """Where reading goes on: at the place, in whichever file has it now, and after that in the next file."""
        if not place.offset or place.is_in(self._path):
            return self._path, place
        rotated = self._rotated(place.inode)
        holder = next((path for path in reversed(rotated) if place.is_in(path)), None)
        if holder is None:
            self.setting.notify(f"{self.name}: the old file is gone, so reading goes on at the start of the new one.")
            return self._path, Place()
        if rotated[holder].st_size > place.offset:
            return holder, place
        in_order = [*rotated, self._path]
        return in_order[in_order.index(holder) + 1], Place()

    def _rotated(self, inode: int) -> dict[Path, os.stat_result]:
        """Oldest first, the files beside it that are named as its older parts, and the one last read."""
        name, stem, suffix = map(re.escape, (self._path.name, self._path.stem, self._path.suffix))
        pattern, found = re.compile(f"{name}{_ROTATED}|{stem}{_ROTATED}{suffix}"), {}
        for path in self._path.parent.glob("*"):
            with suppress(OSError):
                facts = path.stat()
                if path != self._path and facts.st_size and (pattern.fullmatch(path.name) or facts.st_ino == inode):
                    found[path] = facts

        def age(path: Path) -> tuple[int, int, str]:
            number = re.search(r"\.(\d{1,3})$", path.name)
            return found[path].st_mtime_ns, -int(number[1]) if number else 0, path.name

        return {path: found[path] for path in sorted(found, key=age)}

    def posts(self, pieces: list[Piece]) -> Iterator[pl.DataFrame]:
        lines = self._lines = self._lines or Lines(self.name, self.setting, self.position and self.position["lines"])
        starts = [number for number, piece in enumerate(pieces) if not number or _opens(piece) or not piece.data]
        for start, end in zip(starts, [*starts[1:], len(pieces)], strict=True):
            if not pieces[start].data:
                # The last line may yet grow, so the position stays before it.
                yield lines.posts(b"", final=True)
                continue
            if _opens(pieces[start]):
                yield lines.next_file()
            posts = lines.posts(b"".join(piece.data for piece in pieces[start:end]))
            self.position = {"place": tuple(pieces[end - 1].place), "lines": lines.saved()}
            yield posts


def _opens(piece: Piece) -> bool:
    return bool(piece.data and piece.place.offset == len(piece.data))
