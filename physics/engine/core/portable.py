"""What makes copies and pickles the same in the compiled and the interpreted engine."""

from __future__ import annotations

from typing import Any, TypeVar

from physics.engine.core.native import cfunc

Portable = TypeVar("Portable")


def portable(thing: Portable) -> Portable:
    """Have pickles find a class or function among the exports, and so in whichever engine is in use."""
    thing.__module__ = "physics.engine"
    return thing


@cfunc
def subclass_state(handle: Any, ours: Any) -> Any:
    """What `object.__getstate__` gives, less our own fields, which are slots in the interpreter."""
    state = object.__getstate__(handle)
    if not isinstance(state, tuple):
        return state
    slots = {name: value for name, value in state[1].items() if name not in getattr(ours, "__slots__", ())}
    return (state[0], slots) if slots else state[0]


@cfunc
def set_subclass_state(handle: Any, state: Any) -> None:
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    if attributes:
        vars(handle).update(attributes)
    for name, value in slots.items():
        object.__setattr__(handle, name, value)
