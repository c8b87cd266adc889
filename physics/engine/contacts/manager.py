"""ContactManager: the broad phase's proxies, and the lifecycle of every pair of them.

                swept AABBs meet             it gets points
                ---------------->          ----------------->
      CLOSED                        NEAR                         ACTIVE    solved, and reported on
                <----------------          <-----------------
                swept AABBs part    ^  |   it has none, and its     |
                                    |  |   end has been reported    |
                       a body wakes |  | both sleep                 | both sleep
                                    |  v                            |
                                   ASLEEP <-------------------------'

A NEAR pair is in the list `near`, an ACTIVE one in `active`, and no other in either. But a pair that an edit closes,
from any state, stays in its list until the next update. Every pair that is not closed is in its two proxies' lists.
"""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps, padded, swept, union
from physics.engine.collision.broad_phase import BroadPhase
from physics.engine.collision.convex import Convex
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.collision.tree import ALL_LAYERS
from physics.engine.contacts.filters import Filter
from physics.engine.core.native import AABB, XYA, cclass, cfunc, hot, prefetching, swap
from physics.engine.core.record import copy_fields
from physics.engine.core.tuning import HUGE, SPECULATIVE
from physics.engine.state.body import KINEMATIC, STATIC, BodyState
from physics.engine.state.contact import (
    ACTIVE,
    ASLEEP,
    CLOSED,
    NEAR,
    ContactPair,
    in_order,
    merge,
    outlines_of_pair,
    parts_of_pair,
)
from physics.engine.state.shape import NO_KEY, Proxy, ShapeState


@cclass
class NarrowPhase:
    @hot
    def find_points(self, pair: ContactPair) -> None:
        """Bring the pair's points up to date, as this solver wants them."""


@cclass
class ContactManager:
    meter: float
    broad_phase: BroadPhase
    proxies: list[Proxy]  # by key; None at a spare one
    filter: Filter
    near: list[ContactPair]  # in no set order
    active: list[ContactPair]  # in the order of ContactPair.precedes
    activated: list[ContactPair]  # on their way from the one to the other
    neighbours: list[Convex]  # scratch, for ghosts.py
    spare: list[ContactPair]  # closed ones, reused so that a step gives the garbage collector no work
    has_compounds: bool  # whether any shape has had several proxies
    has_sensors: bool  # whether any shape has been a sensor
    has_fields: bool  # whether any has had a field
    has_kinematic: bool  # whether any shape has been on a kinematic body
    has_rolling: bool  # whether any pair has had rolling resistance

    def __init__(self, meter: float) -> None:
        self.meter = meter
        self.broad_phase = BroadPhase(meter)
        self.filter = Filter({}, {}, {})
        self.proxies = []
        self.near = []
        self.active = []
        self.activated = []
        self.spare = []
        self.neighbours = []

    @cfunc
    def note_features(self, proxy: Proxy) -> None:
        self.has_compounds |= proxy.index > 0
        self.has_sensors |= proxy.shape.sensor
        self.has_fields |= proxy.shape.field is not None
        self.has_kinematic |= proxy.body.kind == KINEMATIC

    @cfunc
    def add_proxy(self, proxy: Proxy) -> None:
        self.note_features(proxy)
        proxy.follow(proxy.body.pose)
        proxy.swept_aabb = padded(proxy.aabb, 0.5 * SPECULATIVE * self.meter)
        proxy.key = self.broad_phase.add(
            proxy.aabb,
            proxy.swept_aabb,
            proxy.body.kind == STATIC,
            proxy.body.awake,
            proxy.body.id,
            self.filter.number_for(proxy),
        )
        if proxy.key == len(self.proxies):
            self.proxies.append(proxy)
        self.proxies[proxy.key] = proxy

    @cfunc
    def refile_proxy(self, proxy: Proxy) -> None:
        """File the proxy again in the broad phase, if its body's kind or its layer's number has changed."""
        if proxy.key != NO_KEY:
            same_tree = self.broad_phase.is_static(proxy.key) == (proxy.body.kind == STATIC)
            if same_tree and self.broad_phase.layers[proxy.key] == self.filter.number_for(proxy):
                return
            self.remove_proxy(proxy)
        self.add_proxy(proxy)

    @cfunc
    def remove_proxy(self, proxy: Proxy) -> None:
        self.broad_phase.remove(proxy.key)
        self.proxies[proxy.key] = None  # type: ignore[call-overload]
        proxy.key = NO_KEY

    @hot
    def sweep_aabbs(self, body: BodyState) -> None:
        """Fit the swept AABBs of the body's proxies to its move."""
        if body.only_proxy is not None:
            self.sweep_aabb(body.only_proxy, body.move)
        else:
            for proxy in body.proxies:
                self.sweep_aabb(proxy, body.move)

    @hot
    def sweep_aabb(self, proxy: Proxy, move: XYA) -> None:
        margin = 0.5 * SPECULATIVE * self.meter + min(abs(move[2]), 2.0) * proxy.rotation_radius
        proxy.swept_aabb = padded(swept(proxy.aabb, (move[0], move[1])), margin)
        self.broad_phase.move(proxy.key, proxy.aabb, proxy.swept_aabb, (move[0], move[1]))

    @hot
    def stretch_aabbs(self, body: BodyState, offset: XYA) -> None:
        """Make the swept AABBs of the body's proxies cover also where they would be at that offset from here."""
        for proxy in body.proxies:
            there = padded(swept(proxy.aabb, (offset[0], offset[1])), min(abs(offset[2]), 2.0) * proxy.rotation_radius)
            proxy.swept_aabb = union(proxy.swept_aabb, there)
            self.broad_phase.move(proxy.key, proxy.aabb, proxy.swept_aabb, (0.0, 0.0))

    @hot
    def proxies_near(self, aabb: AABB, owner: int, layers: int) -> list[Proxy]:
        """Those whose fat AABBs overlap the given one, in no set order. The rest is as for `Tree.search`."""
        count = self.broad_phase.search(aabb, owner, layers, moving=True, static=True)
        return [self.proxies[self.broad_phase.found[i]] for i in range(count)]

    @hot
    def note_awake(self, body: BodyState) -> None:
        """Tell the broad phase and the body's pairs that it has woken or fallen asleep."""
        for proxy in body.proxies:
            if proxy.key != NO_KEY:
                self.broad_phase.set_awake(proxy.key, body.awake)
            if body.awake:
                for pair in proxy.pairs:
                    if pair.state == ASLEEP:
                        pair.state = NEAR
                        self.near.append(pair)

    @hot
    def find_new_pairs(self) -> None:
        candidates = self.broad_phase.candidates
        count = self.broad_phase.find_meetings(self.filter.met)
        for i in range(count):
            one, other = self.proxies[candidates.met_key(i, 0)], self.proxies[candidates.met_key(i, 1)]
            if self.filter.allows(one, other):
                self.find_or_open(one, other)

    @hot
    def find_or_open(self, one: Proxy, other: Proxy) -> ContactPair:
        a = one if one.body.id < other.body.id else other
        b = other if a is one else one
        for known in a.pairs if len(a.pairs) < len(b.pairs) else b.pairs:
            if known.a is a and known.b is b:
                return known
        pair: ContactPair = self.spare.pop() if len(self.spare) > 0 else ContactPair.__new__(ContactPair)
        pair.a = a
        pair.body_a = a.body
        pair.index_in_a = len(a.pairs)
        pair.b = b
        pair.body_b = b.body
        pair.index_in_b = len(b.pairs)
        pair.state = NEAR
        pair.clear()
        self.mix(pair)
        a.pairs.append(pair)
        b.pairs.append(pair)
        self.near.append(pair)
        return pair

    @hot
    def mix(self, pair: ContactPair) -> None:
        """Give the pair what follows from its two shapes."""
        pair.mix()
        self.has_rolling |= pair.rolling_lever > 0.0
        if self.filter.mixes:
            friction, restitution = self.filter.mixes.get((pair.a.shape.layer, pair.b.shape.layer), (None, None))
            if friction is not None:
                pair.friction = friction
            if restitution is not None:
                pair.restitution = restitution

    @hot
    def restitution_of(self, a: ShapeState, b: ShapeState) -> float:
        """Give the restitution of two shapes that may have no pair."""
        mixed = self.filter.mixes.get((a.layer, b.layer), (None, None))[1]
        restitution: float = max(a.restitution, b.restitution) if mixed is None else mixed
        return restitution

    @cfunc
    def replace_proxies(self, old: list[Proxy], proxies: list[Proxy]) -> None:
        """Replace a shape's proxies by those of its new geometry. Each contact goes on with the nearest new part."""
        known: list[ContactPair] = []
        for proxy in old:
            for pair in proxy.pairs[::-1]:
                self.close(pair)
                if not pair.is_blank():
                    known.append(pair)
            self.remove_proxy(proxy)
        for proxy in proxies:
            self.add_proxy(proxy)
        shape = proxies[0].shape
        for pair in in_order(known):
            other = pair.b if pair.a.shape is shape else pair.a
            successor = self.find_or_open(self.nearest_part(shape, other), other)
            if successor.is_blank():
                copy_fields(pair, successor)
            successor.touching = successor.touching or pair.touching
            successor.recycle_budget = 0.0

    @cfunc
    def nearest_part(self, shape: ShapeState, other: Proxy) -> Proxy:
        """Find the shape's proxy that is nearest to the other, or its first if none is near."""
        found = shape.proxies[0]
        least = HUGE
        if len(shape.proxies) > 1:
            manifold = ContactManifold()
            around = padded(other.aabb, SPECULATIVE * self.meter)
            for part in self.proxies_near(around, other.body.id, ALL_LAYERS):
                if part.shape is shape and overlaps(around, part.aabb):
                    find_manifold(manifold, part, other, HUGE, 0.0)
                    if (manifold.separation, part.index) < (least, found.index):
                        found = part
                        least = manifold.separation
        return found

    @hot
    def close(self, pair: ContactPair) -> None:
        pair.state = CLOSED
        unlink(pair.a, pair.index_in_a)
        unlink(pair.b, pair.index_in_b)

    @hot
    def update(self, narrow_phase: NarrowPhase) -> None:
        """Bring the points of every pair with an awake body up to date."""
        self.update_list(self.near, 0, NEAR, narrow_phase)
        self.update_list(self.active, 0, ACTIVE, narrow_phase)
        self.activate()

    @hot
    def update_from(self, first: int, narrow_phase: NarrowPhase) -> None:
        """Bring up to date the pairs that have joined `near` since it had that length."""
        self.update_list(self.near, first, NEAR, narrow_phase)
        self.activate()

    @hot
    def activate(self) -> None:
        if len(self.activated) > 0:
            merge(self.active, in_order(self.activated))
            del self.activated[:]

    @hot
    def update_list(self, pairs: list[ContactPair], first: int, state: int, narrow_phase: NarrowPhase) -> None:
        """Update the pairs from `first` on, and compact the list."""
        kept: int = 0
        seen: int = 0
        for pair in prefetching(pairs, parts_of_pair, outlines_of_pair):
            seen += 1
            if kept >= first:
                if pair.state != CLOSED:
                    self.update_pair(pair, narrow_phase)
                if pair.state != state:
                    self.refile(pair)
                    continue
                swap(pairs, kept, seen - 1)
            kept += 1
        del pairs[kept:]

    @hot
    def update_pair(self, pair: ContactPair, narrow_phase: NarrowPhase) -> None:
        if not pair.body_a.awake and not pair.body_b.awake:
            pair.state = ASLEEP
            return
        narrow_phase.find_points(pair)
        if pair.count > 0 or pair.touching:
            pair.state = ACTIVE
        elif overlaps(pair.a.swept_aabb, pair.b.swept_aabb):
            pair.state = NEAR
        else:
            self.close(pair)

    @hot
    def refile(self, pair: ContactPair) -> None:
        if pair.state == ACTIVE:
            self.activated.append(pair)
        elif pair.state == NEAR:
            self.near.append(pair)
        elif pair.state == CLOSED:
            pair.a = pair.b = pair.body_a = pair.body_b = None  # type: ignore[assignment]
            self.spare.append(pair)


@hot
def unlink(proxy: Proxy, index: int) -> None:
    end = len(proxy.pairs) - 1
    last = proxy.pairs[end]
    last.index_in_a = index if last.a is proxy else last.index_in_a
    last.index_in_b = index if last.b is proxy else last.index_in_b
    swap(proxy.pairs, index, end)
    del proxy.pairs[end:]
