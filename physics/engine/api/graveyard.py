"""Graveyard: frees a removed body that nobody refers to, as a new one is made.

A body and its parts refer to each other, so only the garbage collector could free them, thousands in one pause.
Freeing one for each that is made leaves it nothing to do. Whatever is in doubt is still left to it.
"""

from __future__ import annotations

from collections import deque
from typing import Any
from weakref import ref

from physics.engine.api.body import Body
from physics.engine.native import cclass, cfunc, kernel, references
from physics.engine.state.body import BodyState

PATIENCE = 3  # steps: one reports its contacts' end, and a loop holds those events until the next has returned


@cclass
class Graveyard:
    waiting: Any  # a queue of weak references to bodies, each with the count of steps at its removal

    def __init__(self) -> None:
        self.waiting = deque()

    @cfunc
    def add(self, body: Body, steps: int) -> None:
        self.waiting.append((ref(body), steps))

    @cfunc
    def free_one(self, steps: int) -> None:
        while self.waiting:
            body: Body | None = self.waiting[0][0]()
            if body is not None and is_forgotten(body):
                self.waiting.popleft()
                take_apart(body._record)
                return
            if body is not None and steps < self.waiting[0][1] + PATIENCE:
                return
            self.waiting.popleft()


@kernel
def is_forgotten(body: Body) -> bool:
    """Whether all the references to it and its parts are their own, and the caller's one.

    Each count that is taken off is sure to be there. So a reference that this does not know of keeps the body.
    """
    others: int = references(body) - 2 + references(body._record) - 1 - (body._record.only_proxy is not None)
    for i in range(len(body._record.proxies)):
        is_borrowed: int = body._record.proxies is body._record.proxies[i].shape.proxies
        others += references(body._record.proxies[i]) - (2 - is_borrowed)  # from the body's list and the shape's
        others -= 3  # its own to the body, the sweep and the shape
        if body._record.proxies[i].index == 0:
            others += references(body._record.proxies[i].shape) + references(body._record.proxies[i].shape.handle)
            others -= 4  # the record's and the handle's to each other, and to the body's
    return others == 0


@cfunc
def take_apart(body: BodyState) -> None:
    nothing: Any = None
    for proxy in body.proxies:
        proxy.shape.proxies, proxy.shape.handle = nothing, None
    body.proxies, body.only_proxy, body.handle = nothing, None, None
