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
    _known: ClassVar[frozenset[str]] = frozenset()
    _defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        own, given = cls.__annotations__, vars(cls)
        cls._fields = (*cls._fields, *own)
        cls._known = frozenset(cls._fields)
        cls._defaults = cls._defaults | {name: given[name] for name in cls._fields if name in given}

    def __init__(self, *values: Any, **named: Any) -> None:
        # A prompt makes hundreds of records, so this does only what each kind of call needs.
        names, fields = self._fields, named
        if values:
            fields = dict(zip(names, values))  # noqa: B905 - the keyword doubles its price
            if named:
                if not named.keys().isdisjoint(fields):
                    raise TypeError(f"{type(self).__name__} was given a field twice")
                fields.update(named)
        if len(fields) != len(names):
            fields = self._defaults | fields
        has_strangers = len(values) > len(names) or (named and not self._known.issuperset(named))
        if has_strangers or len(fields) != len(names):
            raise TypeError(f"{type(self).__name__} takes {', '.join(names)}")
        _set_fields(self, fields)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; use replace()")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self.as_tuple())

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({shown})"

    def replace(self, **changes: Any) -> Self:
        if not self._known.issuperset(changes):
            raise TypeError(f"{type(self).__name__} takes {', '.join(self._fields)}")
        changed = object.__new__(type(self))
        _set_fields(changed, self.__dict__ | changes)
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
