"""Opening the file: its tables, its locks and its transactions.

It has a rollback journal, since a write-ahead log would keep deleted posts for as long as anyone reads.
"""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from groundswell.errors import GroundswellError

FORMAT_VERSION = 2
LISTED = "(SELECT value FROM json_each(?))"
"""In a statement, the values that `listed` packs into one parameter."""
SCHEMA = (
    "TABLE IF NOT EXISTS positions (source TEXT PRIMARY KEY, position BLOB NOT NULL)",
    "TABLE IF NOT EXISTS outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT NOT NULL, alert TEXT NOT NULL)",
    "TABLE seen (key TEXT PRIMARY KEY, report INT) WITHOUT ROWID",
    "TABLE moves (key TEXT PRIMARY KEY) WITHOUT ROWID",
    """TABLE reports (number INTEGER PRIMARY KEY, incident TEXT, origin TEXT, id TEXT, date INT, text TEXT, author TEXT,
        url TEXT, is_repost INT, score REAL, names TEXT, features BLOB,
        id_key TEXT, author_key TEXT, url_key TEXT, wording_key TEXT)""",
    "INDEX reports_by_incident ON reports (incident)",
    "INDEX reports_vouched_for ON reports (incident, score) WHERE score = 1",
    "INDEX reports_by_wording ON reports (wording_key, date)",
    *(f"INDEX reports_by_{it} ON reports ({it}_key) WHERE {it}_key NOT NULL" for it in ("id", "author", "url")),
    """TABLE incidents (id TEXT PRIMARY KEY, leads_to TEXT, last REAL, is_real INT DEFAULT 0,
        is_corrected INT DEFAULT 0, is_dismissed INT DEFAULT 0, name TEXT, kind TEXT,
        alerts INT DEFAULT 0, alerted_at INT, carried TEXT, exported TEXT, profile BLOB)""",
    "INDEX incidents_listed ON incidents (last, id) WHERE is_real AND NOT is_dismissed",
    "INDEX incidents_merged ON incidents (leads_to) WHERE leads_to NOT NULL",
    "INDEX incidents_withdrawn ON incidents (last) WHERE exported NOT NULL AND (is_dismissed OR profile IS NULL)",
    "TABLE neighbours (key INT, last REAL, incident TEXT, PRIMARY KEY (key, last, incident)) WITHOUT ROWID",
)
_APPLICATION_ID = int.from_bytes(b"Gswl")
_PATIENCE = 120
"""In seconds: how long a reader waits for a commit, and a commit for a reader."""
_CACHE_KB = 64_000


class Database:
    """Threads may share it. Each method is a transaction, or part of the one that its caller has begun."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self._connection, self._lock = path, connection, threading.RLock()

    @classmethod
    @contextmanager
    def opened(cls, path: Path, *, to_write: bool) -> Iterator["Database"]:
        """There may be one writer, and any number of readers. A writer makes the file if it is missing."""
        with ExitStack() as stack:
            with _plain_errors(path):
                if to_write:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.touch(mode=0o600)
                connection = sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False)
            database = stack.enter_context(closing(cls(path, connection)))
            database.run("PRAGMA secure_delete = ON")
            if database.version() < FORMAT_VERSION or to_write:
                stack.enter_context(_only_writer(path))
            database.run(f"PRAGMA cache_size = -{_CACHE_KB}")
            yield database

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def version(self) -> int:
        """0 for an empty file. Refuses one that this release cannot use."""
        facts = "SELECT *, EXISTS (SELECT 1 FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        [(owner, version, has_tables)] = self.run(facts)
        if owner != _APPLICATION_ID and (owner or has_tables):
            raise GroundswellError(f"{self.path}: another program's database. Give `state` a new file name.")
        if version > FORMAT_VERSION:
            raise GroundswellError(f"{self.path}: a newer Groundswell wrote this state. Upgrade to use it.")
        return int(version)

    def create_tables(self) -> None:
        for statement in SCHEMA:
            self.run(f"CREATE {statement}")
        self.run(f"PRAGMA application_id = {_APPLICATION_ID}")
        self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def transaction(self, *, to_write: bool = True) -> Iterator[None]:
        with self._lock, _plain_errors(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
            yield

    def run(self, statement: str, *values: Any) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise _plain_error(self.path, error) from error

    def run_for_each(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._lock, _plain_errors(self.path):
            self._connection.executemany(statement, rows)

    def column(self, statement: str, *values: Any) -> list[Any]:
        return [value for (value,) in self.run(statement, *values)]

    def position(self, source: str) -> Any:
        """How far a source, or the user, has got."""
        found = self.column("SELECT position FROM positions WHERE source = ?", source)
        return orjson.loads(found[0]) if found else None

    def save_position(self, source: str, position: Any) -> None:
        self.run("REPLACE INTO positions VALUES (?, ?)", source, orjson.dumps(position))


def listed(values: Iterable[str | int]) -> str:
    return orjson.dumps(list(values)).decode()


@contextmanager
def _only_writer(path: Path) -> Iterator[None]:
    """Hold a lock on an empty database beside the state. The system drops it however the process ends."""
    with _plain_errors(path):
        lock = sqlite3.connect(f"{path.resolve()}-lock", timeout=0, isolation_level=None, check_same_thread=False)
    with closing(lock):
        with _plain_errors(path):
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        raise _plain_error(path, error) from error


def _plain_error(path: Path, error: Exception) -> GroundswellError:
    code = getattr(error, "sqlite_errorcode", None)
    if code == sqlite3.SQLITE_BUSY:
        problem = (
            "another watch or events run is writing to this state. Wait for it or stop it, or give `state` another "
            "file name. Meanwhile events can list the state, if given no posts and no corrections."
        )
    elif code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
        problem = "not a state file, or a damaged one. Give `state` a new file name."
    else:
        reason = getattr(error, "strerror", error)
        problem = f"the state cannot be written ({reason}). Check its name, its permissions and the disk."
    return GroundswellError(f"{path}: {problem}")
