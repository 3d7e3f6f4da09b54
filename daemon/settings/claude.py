"""Settings for what Claude is given."""

from msgspec import Struct


class Claude(Struct):
    exclude: list[str] = []
