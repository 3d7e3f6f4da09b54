"""Settings for skills."""

from msgspec import Struct


class Skills(Struct):
    pass
