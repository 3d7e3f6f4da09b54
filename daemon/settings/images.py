"""Settings for images and attachments."""

from msgspec import Struct


class Images(Struct):
    pass
