"""Questions about geometry that change nothing: `collide`, rays, and what overlaps a point or shape."""

from __future__ import annotations

from operator import attrgetter, itemgetter
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.checks import layer_name, number, one_or_many, require_length, vector
from physics.engine.collision.narrow import find_patch
from physics.engine.collision.patch import Patch
from physics.engine.collision.ray import Ray
from physics.engine.collision.tree import Tree
from physics.engine.convex import Convex, placed_parts
from physics.engine.native import Bounds, Pose, cclass, cfunc, final, hot, vec2
from physics.engine.piece import Piece
from physics.engine.tuning import MISS
from physics.engine.vec import along, overlaps, padded, pose_at
from physics.geometry import Geometry
from physics.values import Manifold, Point, RayHit

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.collision.broad import BroadPhase
    from physics.engine.shape import Shape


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
    tree, patch = Tree(), Patch()
    for key in range(len(parts_b)):
        tree.insert(key, parts_b[key].bounds())
    deepest = None
    for part in parts_a:
        for i in range(tree.search(part.bounds())):
            find_patch(patch, part, parts_b[tree.found[i]], 0.0, 0.0)
            if patch.count > 0 and (deepest is None or -patch.separation > deepest.depth):
                points = [vec2(patch.point(k)) for k in range(patch.count)]
                deepest = Manifold(vec2(patch.normal), abs(patch.separation), tuple(points))
    return deepest


@final
@cclass
class Queries:
    broad: BroadPhase
    ray: Ray
    layers: Any  # a set of names, or None for all but sensors
    skipped: Any  # a set of bodies and shapes, or None
    nearest: Piece | None
    nearest_fraction: float

    def __init__(self, broad: BroadPhase) -> None:
        self.broad, self.ray = broad, Ray()

    @hot
    def wants(self, shape: Shape) -> bool:
        if self.skipped is not None and (shape._body in self.skipped or shape in self.skipped):
            return False
        return not shape._sensor if self.layers is None else shape._layer in self.layers

    @cfunc
    def overlapping(self, parts: list[Convex], layers: Any) -> list[Body]:
        self.layers, self.skipped = layers, None
        patch = self.ray.patch
        bodies = set()
        for part in parts:
            for piece in self.broad.near(part.bounds()):
                if overlaps(piece.box, part.bounds()) and self.wants(piece.shape):
                    find_patch(patch, piece, part, 0.0, 0.0)
                    if patch.separation <= 0.0:
                        bodies.add(piece.body)
        return sorted(bodies, key=attrgetter("id"))

    @cfunc
    def shapes_near(self, box: Bounds) -> list[Shape]:
        shapes = {piece.shape._serial: piece.shape for piece in self.broad.near(box)}
        return [shapes[serial] for serial in sorted(shapes)]

    @cfunc
    def first_hit(self) -> Any:
        self.nearest, self.nearest_fraction = None, 1.0
        self.trace(self.broad.moving, None)
        self.trace(self.broad.still, None)
        piece, self.nearest, self.skipped = self.nearest, None, None
        return None if piece is None else self.hit_on(piece)

    @cfunc
    def all_hits(self) -> list[Any]:
        pieces: list[Piece] = []
        self.nearest_fraction = 1.0
        self.trace(self.broad.moving, pieces)
        self.trace(self.broad.still, pieces)
        self.skipped = None
        ranked = [((self.ray.cast(p), p.body._id, p.shape._serial, p.index), self.hit_on(p)) for p in pieces]
        ranked.sort(key=itemgetter(0))
        first_of_each: dict[Any, Any] = {}
        for _, hit in ranked:
            first_of_each.setdefault(hit.shape, hit)
        return list(first_of_each.values())

    @hot
    def hit_on(self, piece: Piece) -> Any:
        ray = self.ray
        fraction = ray.cast(piece)
        point = along(along(ray.start, ray.span, fraction), ray.normal, -ray.radius)
        return tuple.__new__(RayHit, (piece.body, piece.shape, vec2(point), vec2(ray.normal), fraction))

    @hot
    def trace(self, tree: Tree, every: list[Piece] | None) -> None:
        """Walk the tree, nearer side first. Collect `every` piece that is hit, or else keep the nearest."""
        if tree.root == 0:
            return
        ray, stack = self.ray, tree.stack
        stack[0] = tree.root
        depth: int = 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if ray.enters(tree.box(node)) > self.nearest_fraction:
                continue
            left, right = tree.left(node), tree.right(node)
            if left == 0:
                self.consider(self.broad.pieces[tree.key(node)], every)
            else:
                left_first = ray.enters(tree.box(left)) < ray.enters(tree.box(right))
                stack[depth], stack[depth + 1] = (right if left_first else left), (left if left_first else right)
                depth += 2

    @hot
    def consider(self, piece: Piece, every: list[Piece] | None) -> None:
        fraction = self.ray.cast(piece)
        if fraction == MISS or fraction > self.nearest_fraction or not self.wants(piece.shape):
            return
        if every is not None:
            every.append(piece)
        elif self.nearest is None or fraction < self.nearest_fraction or piece.precedes(self.nearest):
            self.nearest, self.nearest_fraction = piece, fraction

    @cfunc
    def skip_enclosing_shapes(self) -> None:
        """A ray that starts in one piece of a shape must not hit its other pieces."""
        x, y = self.ray.start
        for piece in self.broad.near(padded((x, y, x, y), self.ray.radius)):
            if len(piece.shape._pieces) > 1 and self.ray.starts_in(piece):
                if self.skipped is None:
                    self.skipped = set()
                self.skipped.add(piece.shape)


@cfunc
def checked_layers(layers: Any) -> Any:
    if layers is None:
        return None
    return {layer_name(name, "layers") for name in one_or_many(layers, "layers", str, "a layer name")}


@cfunc
def query_parts(target: Any, position: Any, angle: Any) -> list[Convex]:
    pose = pose_at(vector(position, "position"), number(angle, "angle"))
    if isinstance(target, Geometry):
        return placed_parts(target, pose)
    point = Convex()
    point.outline([vector(target, "point_or_geometry")], 0.0)
    point.place(pose)
    return [point]
