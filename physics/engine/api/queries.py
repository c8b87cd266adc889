"""Questions about geometry that change nothing: `collide`, rays, the nearest shape, and what overlaps a region."""

from __future__ import annotations

from operator import attrgetter, itemgetter
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.engine.api.results import Nearest, RayHit
from physics.engine.collision.aabb import distance_to_aabb, overlaps, padded
from physics.engine.collision.broad_phase import BroadPhase
from physics.engine.collision.convex import Convex, placed_parts
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.collision.ray import Ray
from physics.engine.collision.surface import NO_FACE, distance_along, face_toward, is_covered, rise_at
from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.collision.tree import ALL_LAYERS, NO_OWNER, Tree
from physics.engine.contacts.ghosts import make_one_solid
from physics.engine.contacts.manager import ContactManager
from physics.engine.core.native import (
    AABB,
    XY,
    FloatArray,
    IntArray,
    Pose,
    cclass,
    cfunc,
    hot,
    more_floats,
    more_ints,
    tuple_of,
    vec2,
)
from physics.engine.core.tuning import RAY_TOLERANCE
from physics.engine.core.vec import dot, minus, mul_add, norm, opposite, pose_at
from physics.engine.simulation import Simulation
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.shape import Proxy, ShapeState
from physics.values.checks import layer_name, number, one_or_many, require_length, vector
from physics.values.geometry import Geometry
from physics.values.vec2 import Manifold, Point

if TYPE_CHECKING:
    from physics.engine.api.body import Body


@cfunc
def checked_geometry(geometry: Any, name: str) -> Any:
    if not isinstance(geometry, Geometry):
        raise TypeError(f"{name} must be a Box, Circle, Capsule, Polygon or Chain, not {brief(geometry)}")
    return geometry


@cfunc
def checked_pose(pose: Any, name: str) -> Pose:
    require_length(pose, name, 3)
    return pose_at((number(pose[0], name), number(pose[1], name)), number(pose[2], name))


def collide(a: Geometry, b: Geometry, pose_a: Point = (0, 0, 0), pose_b: Point = (0, 0, 0)) -> Manifold | None:
    """How two geometries overlap at the given poses (x, y, angle), or None if they are apart.

    Exact touching has depth 0. For a concave polygon or a chain, the answer is that of its deepest convex piece.
    """
    parts_a = placed_parts(checked_geometry(a, "a"), checked_pose(pose_a, "pose_a"))
    parts_b = placed_parts(checked_geometry(b, "b"), checked_pose(pose_b, "pose_b"))
    broad_phase = BroadPhase(1.0)
    manifold = ContactManifold()
    for part in parts_b:
        broad_phase.add(part.compute_aabb(), part.compute_aabb(), is_static=True, awake=False, owner=NO_OWNER, layer=0)
    deepest = None
    for part in parts_a:
        for i in range(broad_phase.search(part.compute_aabb(), NO_OWNER, ALL_LAYERS, moving=False, static=True)):
            find_manifold(manifold, part, parts_b[broad_phase.found[i]], 0.0, 0.0)
            if manifold.count > 0 and (deepest is None or -manifold.separation > deepest.depth):
                points = [vec2(manifold.point(k)) for k in range(manifold.count)]
                deepest = Manifold(vec2(manifold.normal), abs(manifold.separation), tuple(points))
    return deepest


@cclass
class Queries:
    simulation: Simulation
    contacts: ContactManager
    handles: dict[Any, Any]
    ray: Ray
    layers: Any  # a set of names, or None for all but sensors
    ignored: Any  # a set of the records of bodies and shapes, or None
    layer_bits: int  # of those layers in the trees, which may be more
    unseen: BodyState | None  # one more that is ignored
    others: list[Convex]  # scratch
    enclosing: set[ShapeState]  # that the ray starts inside
    cast_before: dict[int, Any]  # by id, a few geometries with their parts: a game casts the same ones in every step
    stack: IntArray
    entries: FloatArray  # the fraction at which the ray enters each node on the stack
    nearest: Proxy | None
    nearest_fraction: float

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.contacts = self.simulation.contacts
        self.handles = self.simulation.handles
        self.others = []
        self.enclosing = set()
        self.cast_before = {}
        self.ray = Ray(self.contacts.meter)

    @cfunc
    def parts_of(self, geometry: Any) -> list[Convex]:
        known = self.cast_before.get(id(geometry))
        if known is None:
            if len(self.cast_before) >= 32:
                self.cast_before.clear()
            known = geometry, placed_parts(checked_geometry(geometry, "geometry"), (0.0, 0.0, 1.0, 0.0))
            self.cast_before[id(geometry)] = known
        parts: list[Convex] = known[1]
        return parts

    @hot
    def set_filter(self, layers: Any, ignored: Any) -> None:
        self.layers = layers
        self.ignored = ignored
        self.layer_bits = ALL_LAYERS if layers is None else self.simulation.bits_of_layers(layers)

    @hot
    def wants(self, shape: ShapeState) -> bool:
        if shape.body is self.unseen:
            return False
        if self.ignored is not None and (shape.body in self.ignored or shape in self.ignored):
            return False
        return not shape.sensor if self.layers is None else shape.layer in self.layers

    @cfunc
    def overlapping(self, parts: list[Convex], layers: Any) -> list[Body]:
        self.set_filter(layers, None)
        manifold = self.ray.manifold
        bodies = set()
        for part in parts:
            for proxy in self.contacts.proxies_near(part.compute_aabb(), NO_OWNER, self.layer_bits):
                if overlaps(proxy.aabb, part.compute_aabb()) and self.wants(proxy.shape):
                    find_manifold(manifold, proxy, part, 0.0, 0.0)
                    if manifold.separation <= 0.0:
                        bodies.add(self.handles[proxy.body])
        return sorted(bodies, key=attrgetter("id"))

    @cfunc
    def shapes_near(self, box: AABB) -> Any:
        shapes: dict[int, Any] = {}
        links: dict[Any, list[int]] = {}
        for proxy in self.contacts.proxies_near(box, NO_OWNER, ALL_LAYERS):
            shapes[proxy.shape.serial] = self.handles[proxy.shape]
            if proxy.count == 2 and proxy.radius == 0.0:
                links.setdefault(self.handles[proxy.shape], []).append(proxy.index)
        return [shapes[serial] for serial in sorted(shapes)], links

    @hot
    def set_segment(self, start: XY, end: XY, radius: float) -> None:
        self.ray.set_segment(start, end, radius)
        if self.enclosing:
            self.enclosing.clear()
        if self.contacts.has_compounds:
            self.find_enclosing()

    @hot
    def find_first(self) -> None:
        self.nearest = None
        self.nearest_fraction = 1.0
        self.trace(self.contacts.broad_phase.moving_tree, None)
        self.trace(self.contacts.broad_phase.static_tree, None)

    @hot
    def first_fraction(self, start: XY, end: XY, is_new_start: bool) -> float:
        """Cast one of many thin rays. Those from one start are inside the same shapes."""
        if is_new_start:
            self.set_segment(start, end, 0.0)
        else:
            self.ray.set_segment(start, end, 0.0)
        self.find_first()
        return self.nearest_fraction

    @hot
    def is_touched(self, body: BodyState) -> bool:
        if body.alive:
            for proxy in body.proxies:
                for pair in proxy.pairs:
                    if pair.touching and self.wants(pair.proxy_opposite(body).shape):
                        return True
        return False

    @cfunc
    def first_hit(self) -> Any:
        self.find_first()
        hit = None if self.nearest is None else self.hit_on(self.nearest)
        self.forget()
        return hit

    @cfunc
    def first_hit_of(self, parts: list[Convex], rotation: XY, start: XY, end: XY) -> Any:
        self.ray.set_segment(start, end, 0.0)
        self.enclosing.clear()
        for part in parts:
            self.ray.carry(part, rotation)
            self.find_enclosing()
        self.lift_clear(parts, rotation)
        first = None
        for part in parts:
            self.ray.carry(part, rotation)
            self.find_first()
            if self.nearest is not None and (first is None or self.nearest_fraction < first.fraction):
                first = self.hit_on(self.nearest)
        self.forget()
        return first

    @cfunc
    def lift_clear(self, parts: list[Convex], rotation: XY) -> None:
        """Move the start just clear of what it rests on. Otherwise it would hit every seam in that surface."""
        ray = self.ray
        tolerance = RAY_TOLERANCE * self.contacts.meter
        for _ in range(3):  # enough for a corner of a room
            lifts = []
            for part in parts:
                ray.carry(part, rotation)
                for proxy in self.contacts.proxies_near(padded(ray.start_aabb(), tolerance), NO_OWNER, ALL_LAYERS):
                    if proxy.shape not in self.enclosing and self.wants(proxy.shape):
                        ray.meet_at(part, proxy, 0.0)
                        if ray.manifold.separation < 0.5 * tolerance:
                            lifts.append((tolerance - ray.manifold.separation, ray.manifold.normal))
            if not lifts:
                return
            depth, normal = max(lifts)
            ray.start = mul_add(ray.start, (normal[0], normal[1]), depth)

    @hot
    def forget(self) -> None:
        """Drop the references to the caller's objects."""
        self.nearest = self.ignored = self.unseen = None
        del self.others[:]
        if self.enclosing:
            self.enclosing.clear()

    @cfunc
    def all_hits(self) -> list[Any]:
        proxies: list[Proxy] = []
        self.nearest_fraction = 1.0
        self.trace(self.contacts.broad_phase.moving_tree, proxies)
        self.trace(self.contacts.broad_phase.static_tree, proxies)
        ranked = [((self.ray.cast(p), p.body.id, p.shape.serial, p.index), self.hit_on(p)) for p in proxies]
        self.forget()
        ranked.sort(key=itemgetter(0))
        first_of_each: dict[Any, Any] = {}
        for _, hit in ranked:
            first_of_each.setdefault(hit.shape, hit)
        return list(first_of_each.values())

    @hot
    def hit_on(self, proxy: Proxy) -> Any:
        ray = self.ray
        fraction = ray.cast(proxy)
        self.meets_outside(proxy)
        return tuple_of(
            RayHit, (self.handles[proxy.body], self.handles[proxy.shape], vec2(ray.point), vec2(ray.normal), fraction)
        )

    @hot
    def trace(self, tree: Tree, every: list[Proxy] | None) -> None:
        """Walk the tree, nearer side first. Collect `every` proxy that is hit, or else keep the nearest."""
        if tree.root == 0:
            return
        self.stack = more_ints(self.stack, tree.size)
        ray = self.ray
        stack = self.stack
        entries = self.entries = more_floats(self.entries, tree.size)
        stack[0] = tree.root
        entries[0] = ray.enters(tree.aabb(tree.root))
        depth: int = 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if entries[depth] > self.nearest_fraction or not tree.is_wanted(node, NO_OWNER, self.layer_bits):
                continue
            left, right = tree.left(node), tree.right(node)
            if left == 0:
                self.consider(self.contacts.proxies[tree.key(node)], every)
                continue
            to_left, to_right = ray.enters(tree.aabb(left)), ray.enters(tree.aabb(right))
            stack[depth] = right if to_left < to_right else left
            entries[depth] = max(to_left, to_right)
            depth += 1 if entries[depth] <= self.nearest_fraction else 0
            stack[depth] = left if to_left < to_right else right
            entries[depth] = min(to_left, to_right)
            depth += 1

    @hot
    def consider(self, proxy: Proxy, every: list[Proxy] | None) -> None:
        fraction = self.ray.cast(proxy)
        if fraction == NO_HIT or fraction > self.nearest_fraction or not self.wants(proxy.shape):
            return
        if (self.enclosing and proxy.shape in self.enclosing) or not self.meets_outside(proxy):
            return
        if every is not None:
            every.append(proxy)
        elif self.nearest is None or fraction < self.nearest_fraction or proxy.precedes(self.nearest):
            self.nearest = proxy
            self.nearest_fraction = fraction

    @hot
    def meets_outside(self, proxy: Proxy) -> bool:
        """Whether the hit just cast is on the outside of all that the proxy makes one solid with.

        At a seam it is on two faces at once, and the ray's normal becomes that of the outer one.
        """
        ray = self.ray
        tolerance = RAY_TOLERANCE * self.contacts.meter
        if proxy.body.kind == DYNAMIC and len(proxy.body.proxies) == 1:
            return True
        point = ray.point
        others = self.others
        del others[:]
        for i in range(self.search(padded((point[0], point[1], point[0], point[1]), 2.0 * tolerance))):
            other = self.contacts.proxies[self.contacts.broad_phase.found[i]]
            if other is not proxy and make_one_solid(proxy, other) and self.wants(other.shape):
                if ray.carried is not None or other.shape not in self.enclosing:
                    others.append(other)
        face = face_toward(proxy, ray.normal)
        if face == NO_FACE:
            return (
                rise_at(proxy, proxy.support_corner(opposite(ray.normal)), ray.normal, others, tolerance) <= tolerance
            )
        for turn in range(3):
            outer = face if turn == 0 else proxy.after(face) if turn == 1 else proxy.before(face)
            normal = proxy.normal(outer)
            if turn == 0 or (
                dot(minus(point, proxy.corner(outer)), normal) > -tolerance and dot(ray.span, normal) < 0.0
            ):
                if not is_covered(proxy, outer, distance_along(proxy, outer, point), others, tolerance):
                    ray.normal = normal
                    return True
        return False

    @hot
    def search(self, aabb: AABB) -> int:
        return self.contacts.broad_phase.search(aabb, NO_OWNER, self.layer_bits, moving=True, static=True)

    @hot
    def find_enclosing(self) -> None:
        """Note the shapes that the ray starts in, so that it does not hit their other proxies."""
        for i in range(self.search(self.ray.start_aabb())):
            proxy = self.contacts.proxies[self.contacts.broad_phase.found[i]]
            if (len(proxy.shape.proxies) > 1 or self.ray.carried is not None) and self.ray.starts_in(proxy):
                self.enclosing.add(proxy.shape)


@cfunc
def checked_layers(layers: Any) -> Any:
    if layers is None:
        return None
    if type(layers) is str:
        return {layer_name(layers, "layers")}
    return {layer_name(name, "layers") for name in one_or_many(layers, "layers", str, "a layer name")}


@cfunc
def query_parts(target: Any, position: Any, angle: Any) -> list[Convex]:
    pose = pose_at(vector(position, "position"), number(angle, "angle"))
    if isinstance(target, Geometry):
        return placed_parts(target, pose)
    point = Convex()
    point.set_outline([vector(target, "point_or_geometry")], 0.0)
    point.place(pose)
    return [point]


@hot
def find_nearest(queries: Queries, point: XY, within: float) -> Any:
    """Walk the trees, nearer side first, and pass over every node that is further than the best so far."""
    contacts = queries.contacts
    least = within
    place = point
    best: Proxy | None = None
    for side in range(2):
        tree = contacts.broad_phase.static_tree if side == 0 else contacts.broad_phase.moving_tree
        waiting: list[int] = [tree.root] if tree.root != 0 else []
        while len(waiting) > 0:
            node: int = waiting.pop()
            left, right = tree.left(node), tree.right(node)
            if distance_to_aabb(tree.aabb(node), point) > least or not tree.is_wanted(
                node, NO_OWNER, queries.layer_bits
            ):
                continue
            if left != 0:
                left_first = distance_to_aabb(tree.aabb(left), point) < distance_to_aabb(tree.aabb(right), point)
                waiting += [right, left] if left_first else [left, right]
                continue
            proxy = contacts.proxies[tree.key(node)]
            if queries.wants(proxy.shape):
                found = proxy.closest_point(point)
                distance = norm(minus(found, point))
                if distance < least or (distance == least and (best is None or proxy.precedes(best))):
                    best = proxy
                    least = distance
                    place = found
    queries.forget()
    return (
        None if best is None else Nearest(queries.handles[best.body], queries.handles[best.shape], vec2(place), least)
    )
