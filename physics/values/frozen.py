"""Frozen: the base of geometry and settings.

It is what a frozen dataclass gives. Importing and applying that module would make physics slower to import than
pymunk.
"""

from typing import Any


class Frozen:
    """An immutable value. Its `__init__` checks its arguments and puts them in `vars(self)` under their own names."""

    def _keywords(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable: make another instead of setting {name}")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and isinstance(other, Frozen) and other._keywords() == self._keywords()

    def __hash__(self) -> int:
        return hash(tuple(self._keywords().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._keywords().items())})"
