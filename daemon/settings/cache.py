"""Settings for the cache of model answers."""

from msgspec import Struct


class Cache(Struct):
    pass
