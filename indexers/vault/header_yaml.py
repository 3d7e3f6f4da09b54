"""The YAML libraries' part in reading a header. A start that reads no note does not import it."""

import re
from collections.abc import Callable
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

MAX_VALUES = 50_000
MAX_DEPTH = 32

HANDLER = YAMLHandler(fm_boundary=re.compile(r"^-{3,}[ \t]*$", re.MULTILINE))


class LimitError(yaml.YAMLError):
    pass


class HeaderLoader(yaml.CBaseLoader):
    """Builds values from parser events, within limits. The caller decides what each becomes."""

    def __init__(
        self,
        source: str,
        scalar: Callable[[str], Any],
        sequence: Callable[[list[Any], bool], Any],
        mapping: Callable[[list[Any]], Any],
    ) -> None:
        super().__init__(source)
        self._scalar, self._sequence, self._mapping = scalar, sequence, mapping

    def get_single_data(self) -> Any:
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0
        self.get_event()
        if isinstance(self.get_event(), yaml.StreamEndEvent):
            return {}
        value = self._value(0)
        while not isinstance(self.get_event(), yaml.StreamEndEvent):  # errors may still follow
            self._count_values(1, 0)
        return value

    def _count_values(self, count: int, depth: int) -> None:
        self._count += count
        if self._count > MAX_VALUES or depth > MAX_DEPTH:
            raise LimitError

    def _value(self, depth: int) -> Any:
        event: Any = self.get_event()
        before = self._count
        self._count_values(1, depth)
        value: Any
        if isinstance(event, yaml.AliasEvent):
            value, size = self._anchors.get(event.anchor or "", (None, 0))
            self._count_values(size, depth + _depth(value))
            return value
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else self._scalar(event.value)
            self._count_values(len(event.value) // 100, depth)
        else:
            items = []
            while not self.check_event(yaml.SequenceEndEvent, yaml.MappingEndEvent):
                items.append(self._value(depth + 1))
            self.get_event()
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = self._sequence(items, event.flow_style) if is_list else self._mapping(items)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._count - before)
        return value


def _depth(value: Any) -> int:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return max((1 + _depth(item) for item in items), default=0)
