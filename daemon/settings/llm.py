"""Settings for the language model."""

from msgspec import Struct


class Llm(Struct):
    pass
