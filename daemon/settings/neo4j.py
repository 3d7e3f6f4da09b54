"""Settings for the Neo4j mirror."""

import os
import re
import stat
from pathlib import Path

from msgspec import Struct

from indexers.errors import NotewatchError

_URI = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?/?(\?\S*)?")


class Neo4j(Struct):
    uri: str = ""
    user: str = "neo4j"
    database: str = ""  # the user's home database
    password_file: str = "neo4j-password"  # from the folder of the settings file
    scope: str = ""  # what marks this vault's nodes; by default, made from its path

    def __post_init__(self) -> None:
        if self.uri and not _URI.fullmatch(self.uri):
            raise ValueError("neo4j.uri looks like bolt://127.0.0.1:7687, with no password in it")

    def password(self, config_folder: str) -> str:
        """Empty if there is none, as for a server without authentication."""
        if password := os.environ.get("NEO4J_PASSWORD"):
            return password
        file = self.password_path(config_folder)
        if not file.is_file():
            return ""
        status = file.stat()
        if status.st_uid != os.getuid() or stat.S_IMODE(status.st_mode) & 0o077:
            raise NotewatchError(f"Others can read Neo4j's password. Run `chmod 600 {file}`.")
        return file.read_text("utf-8-sig", "replace").rstrip("\r\n")

    def password_path(self, config_folder: str) -> Path:
        return Path(config_folder, os.path.expanduser(self.password_file))
