"""From paths to bytes: standard input, compression, folders and zip archives."""

import bz2
import gzip
import json
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePath

from groundswell.corpus import limits
from groundswell.corpus.output_folder import is_output
from groundswell.errors import GroundswellError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_PACKED_SUFFIXES = (".gz", ".xz", ".zst", ".zstd", ".bz2")
_ZSTD_WINDOW_BITS = 31  # Reddit dumps need 2 GiB.

Members = dict[str, Callable[[], "File"]]
"""The files of a folder or archive by relative name, each read on request."""


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    def utf8(self, encoding: str | None) -> bytes:
        """The text as UTF-8 with plain line ends. A byte-order mark overrules `encoding`."""
        marked = json.detect_encoding(self.data)
        encoding = encoding if encoding and marked == "utf-8" else marked
        try:
            data = self.data.decode(encoding).encode()
        except LookupError as error:
            raise GroundswellError(f'"{encoding}" is not an encoding. Try --encoding cp1252 or utf-16.') from error
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise GroundswellError(
                f"{self.name}: line {line} is not {encoding} text. Name the encoding, as in --encoding cp1252."
            ) from error
        return data.replace(b"\r\n" if b"\n" in data else b"\r", b"\n") if b"\r" in data else data


def suffix(name: str) -> str:
    """The suffix that says what a file holds, looking past that of its compression."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in _PACKED_SUFFIXES else path.suffix


def read_file(path: Path) -> File:
    if str(path) == "-":
        return _unpacked("standard input", sys.stdin.buffer.read(limits.FILE_BYTES + 1))
    try:
        size = path.stat().st_size
        limits.check_size(str(path), size, size)
        return _unpacked(str(path), path.read_bytes())
    except FileNotFoundError as error:
        raise GroundswellError(f"{path}: no such file. Check the name and the folder.") from error
    except OSError as error:
        raise GroundswellError(f"{path}: cannot be read ({error.strerror}). Check its name and permissions.") from error


def folder_members(folder: Path) -> Members:
    """Every file below a folder, except the results of earlier runs."""
    return {
        path.relative_to(folder).as_posix(): partial(read_file, path)
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not is_output(path, folder)
    }


def zip_members(file: File) -> Members:
    with _whole(file.name):
        archive = zipfile.ZipFile(BytesIO(file.data))
    unpacked = 0

    def read(member: zipfile.ZipInfo) -> File:
        nonlocal unpacked
        unpacked += member.file_size
        limits.check_size(file.name, unpacked, len(file.data))
        with _whole(file.name), archive.open(member) as stream:
            return _unpacked(f"{file.name}/{member.filename}", stream.read(member.file_size))

    listed = sorted(archive.infolist(), key=lambda member: member.filename)
    return {member.filename: partial(read, member) for member in listed if not member.is_dir()}


def _unpacked(name: str, data: bytes) -> File:
    limits.check_size(name, len(data), len(data))
    stream: gzip.GzipFile | lzma.LZMAFile | bz2.BZ2File | zstd.ZstdFile
    if data.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=BytesIO(data))
    elif data.startswith(b"\xfd7zXZ\x00"):
        stream = lzma.LZMAFile(BytesIO(data))  # noqa: SIM115
    elif data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
        stream = bz2.BZ2File(BytesIO(data))
    elif data.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        stream = zstd.ZstdFile(BytesIO(data), options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS})
    else:
        return File(name, data)
    content = BytesIO()
    with _whole(name), stream:
        while chunk := stream.read(4 * limits.MIB):
            content.write(chunk)
            limits.check_size(name, content.tell(), len(data))
    return File(name, content.getvalue())


@contextmanager
def _whole(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile) as error:
        raise GroundswellError(
            f"{name}: the archive is cut short or damaged ({error}). Download or pack it again."
        ) from error
