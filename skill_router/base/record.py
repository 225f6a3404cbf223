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

    def __init_subclass__(cls) -> None:
        if cls._fields:
            _forget_initialisers(cls)
        cls._fields = (*cls._fields, *cls.__annotations__)

    def __init__(self, *values: Any, **named: Any) -> None:
        kind = type(self)
        if kind.__base__ is Record and "__init__" not in vars(kind) and not kind.__subclasses__():
            initialiser = kind.__init__ = _initialiser(kind)  # type: ignore[method-assign]
            initialiser(self, *values, **named)
            return
        # A program's own subclass of a public record.
        fields = {name: getattr(kind, name) for name in self._fields if hasattr(kind, name)}
        fields.update(zip(self._fields, values, strict=False), **named)
        if fields.keys() != set(self._fields) or len(values) > len(self._fields):
            raise TypeError(f"{kind.__name__} takes {', '.join(self._fields)}")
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


def _initialiser(cls: type[Record]) -> Any:
    """Return a function that takes the fields as its parameters.

    A prompt makes hundreds of records, and Python matches arguments to parameters several times
    faster than a loop can. Compiling a function, as `dataclasses` does, would cost more than that.
    """
    count = len(cls._fields) + 1
    code = _store_arguments.__code__.replace(
        co_argcount=count, co_nlocals=count, co_varnames=("self", *cls._fields)
    )
    given = vars(cls)
    defaults = tuple([given[name] for name in cls._fields if name in given])
    function = FunctionType(code, globals(), "__init__", defaults)
    function.__qualname__ = cls.__name__
    return function


def _forget_initialisers(subclass: type[Record]) -> None:
    """Those of its bases know nothing of the fields that it adds."""
    for base in subclass.__mro__[1:]:
        if getattr(vars(base).get("__init__"), "__module__", "") == __name__ and base is not Record:
            del base.__init__  # type: ignore[misc]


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
