"""Immutable records that cost the hook nothing to import.

`dataclasses` and `typing.NamedTuple` each add about half an interpreter start to every prompt.
Type checkers read a `Record` as a frozen dataclass.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FunctionType
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda cls: cls

    FunctionType = type(dataclass_transform)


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
        cls.__init__ = _initialiser(cls)  # type: ignore[method-assign]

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


def _initialiser(cls: type[Record]) -> Any:
    """Return a function that takes the fields as its parameters.

    A prompt makes hundreds of records, and Python matches arguments to parameters several times
    faster than a loop can. Compiling a function, as `dataclasses` does, would cost more than that.
    """
    count = len(cls._fields) + 1
    code = _store_arguments.__code__.replace(
        co_argcount=count, co_nlocals=count, co_varnames=("self", *cls._fields)
    )
    defaults = tuple(map(cls._defaults.__getitem__, cls._fields[count - 1 - len(cls._defaults) :]))
    function = FunctionType(code, globals(), "__init__", defaults)
    function.__qualname__ = cls.__name__
    return function


def _store_arguments(self: Record) -> None:
    """Has no variable but `self`, so that `locals()` is the arguments alone."""
    _set_fields(self, locals().copy())
    del self.__dict__["self"]


def _as_json(value: Any) -> Any:
    if isinstance(value, Record):
        return value.as_dict()
    if isinstance(value, (list, tuple)):
        return [item if type(item) in _PLAIN else _as_json(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    return value
