"""Making the notes of a large vault take less memory. They read the same as before."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import msgpack
from msgspec.structs import force_setattr

from indexers.vault.note import Chunk, Link, Note

T = TypeVar("T")

_REPEATED = (
    *("title", "name", "aliases", "tags", "properties", "repositories"),
    *("placement", "language"),
)
_PACKED: dict[str, "msgpack.Decoder[Any]"] = {
    "chunks": msgpack.Decoder(tuple[Chunk, ...]),
    "links": msgpack.Decoder(tuple[Link, ...]),
}


def pack_notes(notes: Iterable[Note]) -> None:
    """Compresses their chunks and links, and makes equal values one object."""
    seen: dict[object, Any] = {}
    for note in notes:
        for name in _REPEATED:
            force_setattr(note, name, _shared(getattr(note, name), seen))
        for name, decoder in _PACKED.items():
            if (items := getattr(note, name)) and isinstance(items, tuple):
                force_setattr(note, name, PackedTuple(items, decoder))


def _shared(value: Any, seen: dict[object, Any]) -> Any:
    if isinstance(value, str):
        return seen.setdefault(value, value)
    if isinstance(value, list | tuple):
        value = type(value)([_shared(item, seen) for item in value])
    elif isinstance(value, dict):
        value = {_shared(key, seen): _shared(item, seen) for key, item in value.items()}
    # By its encoding, since 1, 1.0 and True are equal.
    return seen.setdefault((type(value), msgpack.encode(value)), value)


class PackedTuple(Sequence[T]):
    """Its items are made anew when they are read, so they are equal but not identical."""

    __slots__ = ("_data", "_decoder", "_length")

    def __init__(self, items: tuple[T, ...], decoder: "msgpack.Decoder[tuple[T, ...]]") -> None:
        self._data = zlib.compress(msgpack.encode(items), 1, -zlib.MAX_WBITS)
        self._decoder, self._length = decoder, len(items)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return _unpack(self._data, self._decoder)[index]

    def __iter__(self) -> Iterator[T]:
        yield from self[:]

    def __eq__(self, other: object) -> bool:
        return bool(self[:] == other)

    def __hash__(self) -> int:
        return hash(self[:])


@lru_cache(maxsize=64)
def _unpack(data: bytes, decoder: "msgpack.Decoder[Any]") -> Any:
    return decoder.decode(zlib.decompress(data, -zlib.MAX_WBITS))
