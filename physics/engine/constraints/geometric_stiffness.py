"""Geometric stiffness (Tournier et al. 2015), which keeps light links steady under a heavy load.

A force F on an arm r turns with its body, which makes a spring of stiffness F r. A rod of length L does the same across
itself, with stiffness F / L. Where that would swing a body faster than a substep can follow, h² F r > I, a damper takes
the rest, as implicit Euler would.

The dampers act on the bend at each joint, so they keep angular momentum and leave steady turning alone. Only in a jerk
do they act on each body's own spin.
"""

from __future__ import annotations

from physics.engine.constraints.rows import DAMPER, Link, Node, RowSystem, set_jacobian
from physics.engine.core.native import XY, Array, Ints, hot, kernel
from physics.engine.core.tuning import HUGE, LARGEST_PENALTY
from physics.engine.core.union_find import find_root, unite
from physics.engine.core.vec import cross, inverse, left_of, mul_add, norm, scaled
from physics.engine.state.joint import JointState

JERK_RATIO = 2.0  # a load that has grown by this factor within a substep gets new dampers
BEND_DAMPING = 0.005  # a bend's damper grows by this share of its load ratio, since a long wave bends each joint little
ROD_MASS_RATIO = 12.0  # m L² over a rod's inertia, which turns a swinging load into a turning one


@hot
def find_groups(system: RowSystem, parents: Ints) -> None:
    """Group the bodies whose angles are locked together, and so turn as one. `parents` is scratch."""
    for i in range(system.node_count):
        parents[i] = i if i <= len(system.members) else 0
    for i in range(len(system.joints)):
        if system.joints[i].locks_angle():
            unite(parents, system.links[i].a, system.links[i].b)
    for i in range(system.node_count):
        system.nodes[i].group = find_root(parents, i)


@hot
def weigh_groups(system: RowSystem) -> None:
    """Find what resists each group's turn. Its pins must move sideways, so half the mass that they drag counts too."""
    nodes = system.nodes
    for i in range(system.node_count):
        nodes[i].group_inertia = 0.0
        nodes[nodes[i].group].group_inertia += nodes[i].mass[2]
    if system.curved_count > 0:
        for i in range(len(system.joints)):
            joint = system.joints[i]
            link = system.links[i]
            link.levers = (norm(joint.lever(0)), norm(joint.lever(1))) if joint.is_curved else (0.0, 0.0)
            link.inverse_ropes = (
                (inverse(norm(joint.rope(0))), inverse(norm(joint.rope(1)))) if joint.swings else (0.0, 0.0)
            )
    for i in range(system.pin_count):
        pin = system.pins[i]
        a, b = nodes[pin.a], nodes[pin.b]
        if a.group != b.group:
            on_a, on_b = pin.lengths[0] * pin.lengths[0], pin.lengths[1] * pin.lengths[1]
            straight = a.inverse_mass[0] + b.inverse_mass[0]
            nodes[a.group].group_inertia += 0.5 * on_a / (straight + on_b * b.inverse_mass[2])
            nodes[b.group].group_inertia += 0.5 * on_b / (straight + on_a * a.inverse_mass[2])


@hot
def measure_loads(system: RowSystem, of_changes: bool) -> None:
    """Find each node's turning and swinging load, from the joints' impulses or from their proposed changes."""
    nodes = system.nodes
    h = system.bodies.h
    for i in range(system.node_count):
        nodes[i].turning_load = nodes[i].swinging_load = 0.0
    for i in range(system.pin_count):
        pin = system.pins[i]
        load = h * norm(pin.change if of_changes else pin.impulse)
        nodes[nodes[pin.a].group].turning_load += load * pin.lengths[0]
        nodes[nodes[pin.b].group].turning_load += load * pin.lengths[1]
    if system.curved_count > 0:
        for i in range(len(system.joints)):
            link = system.links[i]
            on_a: XY = (0.0, 0.0)
            on_b: XY = (0.0, 0.0)
            for k in range(link.first, link.end):
                row = system.rows[k]
                impulse = row.change if of_changes else row.impulse
                on_a = mul_add(on_a, (row.jacobian_a[0], row.jacobian_a[1]), impulse)
                on_b = mul_add(on_b, (row.jacobian_b[0], row.jacobian_b[1]), impulse)
            add_load(nodes, nodes[link.a], h * norm(on_a), link.levers[0], link.inverse_ropes[0])
            add_load(nodes, nodes[link.b], h * norm(on_b), link.levers[1], link.inverse_ropes[1])
    nodes[0].turning_load = 0.0


@kernel
def add_load(nodes: Array[Node], node: Node, load: float, lever: float, inverse_rope: float) -> None:
    nodes[node.group].turning_load += load * lever
    node.swinging_load += load * inverse_rope


@kernel
def is_overloaded(node: Node, ratio: float) -> bool:
    return node.turning_load > ratio * node.group_inertia or node.swinging_load > ratio * node.mass[0]


@hot
def lacks_dampers(system: RowSystem) -> bool:
    """Whether the loads are far beyond what the dampers were made for."""
    for i in range(1, len(system.members) + 1):
        if is_overloaded(system.nodes[i], JERK_RATIO * system.nodes[i].damped_ratio):
            return True
    return False


@hot
def add_dampers(system: RowSystem, is_jerk: bool) -> None:
    """Add rows for the loads as last measured."""
    nodes = system.nodes
    is_needed: bool = False
    for i in range(1, len(system.members) + 1):
        node = nodes[i]
        node.damped_ratio = 1.0
        if is_overloaded(node, 1.0):
            is_needed = True  # only the first of a group has its inertia and turning load
            node.damped_ratio = max(node.turning_load * inverse(node.group_inertia), node.swinging_load / node.mass[0])
            if is_jerk:
                add_damper(system, 0, i, 0, (0.0, 0.0), (0.0, 0.0), (0.0, 1.0), node.turning_load - node.group_inertia)
    if is_needed:
        for i in range(len(system.joints)):
            joint = system.joints[i]
            link = system.links[i]
            a, b = nodes[nodes[link.a].group], nodes[nodes[link.b].group]
            if joint.swings:
                for side in range(2):
                    damp_swing(system, joint, link, side, is_jerk)
            elif not is_jerk and nodes[link.a].group != nodes[link.b].group:
                # The lesser load bounds the damper, so a wheel's axle, which has no arm, gets none.
                shortfall = max(a.turning_load - a.group_inertia, b.turning_load - b.group_inertia)
                penalty = min(shortfall, a.turning_load, b.turning_load)
                if penalty > 0.0:
                    load_ratio = max(a.turning_load / a.group_inertia, b.turning_load / b.group_inertia)
                    penalty *= max(1.0, BEND_DAMPING * load_ratio)
                    add_damper(system, link.a, link.b, link.coupling, (0.0, 0.0), (0.0, 0.0), (1.0, 1.0), penalty)


@hot
def damp_swing(system: RowSystem, joint: JointState, link: Link, side: int, is_jerk: bool) -> None:
    """Damp one end of a rod, as a body hinged at each end would be. A pulley's rope has no bend."""
    node = system.nodes[link.b if side else link.a]
    rope = joint.rope(side)
    group = system.nodes[node.group]
    length = norm(rope)
    if length == 0.0 or node.mass[0] == HUGE:
        return
    turning = min(group.turning_load - group.group_inertia, group.turning_load) / (length * length)
    penalty = max(node.swinging_load - node.mass[0], min(turning, node.swinging_load))
    across = scaled(left_of(rope), 1.0 / length)
    direction_a = across if joint.is_rod or side == 0 else (0.0, 0.0)
    direction_b = across if joint.is_rod or side == 1 else (0.0, 0.0)
    bend = length if joint.is_rod and not is_jerk else 0.0
    if bend > 0.0:
        penalty *= max(1.0, BEND_DAMPING * ROD_MASS_RATIO * node.swinging_load / node.mass[0])
    bend_a = bend if side == 0 else 0.0
    bend_b = bend if side == 1 else 0.0
    levers: XY = (cross(joint.arm_a, direction_a) + bend_a, cross(joint.arm_b, direction_b) - bend_b)
    add_damper(system, link.a, link.b, link.coupling, direction_a, direction_b, levers, penalty)


@hot
def add_damper(
    system: RowSystem, a: int, b: int, coupling: int, direction_a: XY, direction_b: XY, levers: XY, penalty: float
) -> None:
    if penalty > 0.0:
        row = system.new_row(a, b, coupling, DAMPER)
        set_jacobian(row, system.nodes[a], system.nodes[b], direction_a, direction_b, levers[0], levers[1])
        row.penalty = min(penalty, LARGEST_PENALTY * inverse(row.inverse_effective_mass))
