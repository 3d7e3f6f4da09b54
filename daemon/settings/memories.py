"""Settings for writing memories."""

from msgspec import Struct


class Memories(Struct):
    pass
