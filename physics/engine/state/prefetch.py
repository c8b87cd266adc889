"""What a `prefetching` loop over bodies or pairs asks for in advance. It changes no result.

Waiting for memory is most of the time of a large world.
"""

from __future__ import annotations

from physics.engine.core.native import kernel, prefetch, prefetch_floats
from physics.engine.core.tuning import CACHE_LINE, HEAD_BYTES
from physics.engine.state.body import BodyState
from physics.engine.state.contact import CLOSED, ContactPair
from physics.engine.state.shape import Proxy


@kernel
def proxy_of_body(body: BodyState) -> None:
    prefetch(body.only_proxy, HEAD_BYTES)


@kernel
def bodies_of_pair(pair: ContactPair) -> None:
    prefetch(pair.body_a, HEAD_BYTES)
    prefetch(pair.body_b, HEAD_BYTES)


@kernel
def proxies_of_pair(pair: ContactPair) -> None:
    prefetch(pair.a, 0)
    prefetch(pair.b, 0)


@kernel
def parts_of_pair(pair: ContactPair) -> None:
    bodies_of_pair(pair)
    if pair.recycle_budget <= 0.0:
        prefetch(pair.a, HEAD_BYTES)
        prefetch(pair.b, HEAD_BYTES)


@kernel
def corners_of_body(body: BodyState) -> None:
    if body.only_proxy is not None:
        prefetch_floats(body.only_proxy.numbers, 32)  # all of a box's


@kernel
def corners_of_pair(pair: ContactPair) -> None:
    if pair.recycle_budget <= 0.0 and pair.state != CLOSED:
        prefetch_floats(pair.a.numbers, 4)
        prefetch_floats(pair.b.numbers, 4)
        if pair.a.count + pair.b.count > 2:
            prefetch_floats(pair.a.numbers, 16)
            prefetch_floats(pair.b.numbers, 16)


@kernel
def parts_of_proxy(proxy: Proxy) -> None:
    prefetch(proxy.body, HEAD_BYTES + CACHE_LINE)
    prefetch(proxy.shape, HEAD_BYTES - CACHE_LINE)
    prefetch(proxy.pairs, 0)
