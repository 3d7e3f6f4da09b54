"""Settings for autocommits."""

from msgspec import Struct


class Git(Struct):
    pass
