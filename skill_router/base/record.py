"""Immutable records that cost the hook nothing to import.

`dataclasses` and `typing.NamedTuple` each add about half an interpreter start to every prompt.
Type checkers read a `Record` as a frozen dataclass.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda cls: cls


_PLAIN = frozenset((str, int, float, bool, type(None)))


@dataclass_transform(frozen_default=True)
class Record:
    _fields: ClassVar[tuple[str, ...]] = ()
    _names: ClassVar[frozenset[str]] = frozenset()
    _defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(cls.__annotations__)
        cls._names = frozenset(cls._fields)
        own = vars(cls)
        cls._defaults = {name: own[name] for name in cls._fields if name in own}

    def __init__(self, *values: Any, **fields: Any) -> None:
        given = len(values) + len(fields)
        if values:
            fields.update(zip(self._fields, values))  # noqa: B905 (a keyword makes the call slower)
        is_each_given_once = len(fields) == given
        if given < len(self._fields):
            fields = self._defaults | fields
        if not is_each_given_once or fields.keys() != self._names:
            names = ", ".join(self._fields)
            raise TypeError(f"{type(self).__name__} takes {names}, and none of them twice")
        _set_fields(self, fields)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; use replace()")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(frozenset(self.__dict__.items()))

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({shown})"

    def replace(self, **changes: Any) -> Self:
        fields = self.__dict__ | changes
        if len(fields) != len(self._fields):
            raise TypeError(f"{type(self).__name__} takes {', '.join(self._fields)}")
        changed = object.__new__(type(self))
        _set_fields(changed, fields)
        return changed

    def as_tuple(self) -> tuple[Any, ...]:
        return tuple(map(self.__dict__.__getitem__, self._fields))

    def as_dict(self) -> dict[str, Any]:
        """The record as JSON would hold it, nested records included."""
        fields = self.__dict__
        return {
            name: fields[name] if type(fields[name]) in _PLAIN else _as_json(fields[name])
            for name in self._fields
        }


_set_fields = vars(Record)["__dict__"].__set__  # which `__setattr__` would refuse


def _as_json(value: Any) -> Any:
    if isinstance(value, Record):
        return value.as_dict()
    if isinstance(value, (list, tuple)):
        return [item if type(item) in _PLAIN else _as_json(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    return value
