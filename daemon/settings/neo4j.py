"""Settings for the Neo4j mirror."""

from msgspec import Struct


class Neo4j(Struct):
    pass
