"""Settings for object storage."""

from msgspec import Struct


class Storage(Struct):
    pass
