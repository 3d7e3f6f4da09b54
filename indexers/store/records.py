"""`records.sqlite`: the small facts that neither the vault nor a model can give again."""

from pathlib import Path
from typing import Any

from indexers.store.database import Database

FILE = "records.sqlite"


class Records(Database):
    """Each feature keeps its records under its own names, with `read` and `write`."""

    # The format version is the number of these that have run. Add one; never change one.
    migrations = (
        """
        CREATE TABLE records (name TEXT PRIMARY KEY, value BLOB NOT NULL);
        CREATE TABLE spend (day TEXT PRIMARY KEY, calls INTEGER, input INTEGER, output INTEGER);
        CREATE TABLE attempts (key BLOB PRIMARY KEY, count INTEGER, cause TEXT) WITHOUT ROWID;
        """,
    )
    # With no write-ahead log it can be read on a full disk, and deleted bytes are gone at once.
    pragmas = ("journal_mode=TRUNCATE", "synchronous=1", "secure_delete=1")

    def __init__(self, state: Path) -> None:
        super().__init__(state / FILE)

    def merge(self, name: str, kind: type[dict[str, Any]], newer: "Records") -> None:
        """Adds the entries of `newer`'s record, which win where both have a key."""
        self.write(name, self.read(name, kind, {}) | newer.read(name, kind, {}))
