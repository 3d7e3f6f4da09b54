"""A SQLite file with a format version, and named JSON values in its `records` table."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock
from typing import TypeVar

import msgspec

from indexers.base.errors import NotewatchError
from indexers.base.files import TEMPORARY_SUFFIX

T = TypeVar("T")


class DamagedError(NotewatchError):
    pass


class Database:
    """For any thread. The file is made on first use."""

    migrations: Sequence[str]
    pragmas: Sequence[str]

    def __init__(self, file: Path) -> None:
        self.file = file
        self._lock = RLock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._open()
                with self._connection:
                    yield self._connection
            except sqlite3.Error as error:
                if type(error) is sqlite3.DatabaseError:
                    advice = "Restore a backup, or stop the daemon and delete it."
                    raise DamagedError(f"{self.file} cannot be used: {error}. {advice}") from error
                raise NotewatchError(f"{self.file} cannot be used: {error}.") from error

    def read(self, name: str, kind: type[T], default: T) -> T:
        with self.transaction() as sql:
            row = sql.execute("SELECT value FROM records WHERE name = ?", (name,)).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else default

    def write(self, name: str, value: object) -> None:
        """An unchanged value costs no write to the disk."""
        with self.transaction() as sql:
            sql.execute(
                """INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE
                SET value = excluded.value WHERE value != excluded.value""",
                (name, msgspec.json.encode(value)),
            )

    def names(self, prefix: str) -> list[str]:
        with self.transaction() as sql:
            rows = sql.execute("SELECT name FROM records WHERE instr(name, ?) = 1", (prefix,))
            return [name for (name,) in rows]

    def verify(self) -> None:
        with self.transaction() as sql:
            if sql.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")

    def restore_if_deleted(self) -> None:
        """An open file can still be read after it is deleted, so nothing in it need be lost."""
        if self._connection and not self.file.exists():
            with self._lock:
                copy = self.file.with_name(f".{self.file.name}{TEMPORARY_SUFFIX}")
                copy.touch(0o600)
                with self.transaction() as sql, closing(sqlite3.connect(copy)) as target:
                    sql.backup(target)
                self.close()
                for log in self.file.parent.glob(f"{self.file.name}-*"):
                    log.unlink()
                copy.replace(self.file)
                self._connection = self._open()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _open(self) -> sqlite3.Connection:
        if not self.file.exists():
            self.file.touch(0o600)
        sql = sqlite3.connect(self.file, check_same_thread=False)
        version = sql.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self.migrations):
            sql.close()
            raise NotewatchError(
                f"{self.file} was written by a newer notewatch (format {version}; this one reads "
                f"{len(self.migrations)}). Upgrade notewatch."
            )
        for pragma in self.pragmas:
            sql.execute(f"PRAGMA {pragma}")
        for number, script in enumerate(self.migrations[version:], version + 1):
            sql.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
        return sql
