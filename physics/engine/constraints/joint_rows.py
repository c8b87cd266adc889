"""Joints as pins and rows: loading them for a step, following the bodies through it, and storing the results."""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.rows import (
    FRICTION,
    LIMIT,
    LOCK,
    MOTOR,
    SPRING,
    Link,
    Node,
    Pin,
    Row,
    RowSystem,
    along_row,
    error_of,
    holds_value,
    reaction_of,
    set_jacobian,
    state_at,
)
from physics.engine.constraints.springs import load_spring, set_spring_target, store_spring, stretch_springs
from physics.engine.core.native import XY, hot, kernel, more_structs, sqrt
from physics.engine.core.tuning import BARE_RADIUS, CONTACT_PENALTY, HUGE, SLOP, STALLED_SHARE
from physics.engine.core.vec import (
    clamp,
    cross,
    dot,
    minus,
    mul_add,
    mul_add3,
    norm,
    plus,
    rotate,
    rotation_of,
    scaled,
    scaled3,
)
from physics.engine.state.axis import AxisConstraint
from physics.engine.state.body import DYNAMIC
from physics.engine.state.joint import JointState

BOUND_ROUNDING = 0.001  # a warm start within this share of a bound counts as at that bound
SERIES_LIMIT = 0.1  # rad²; up to this square of a turn, the series for an arc are good to 10⁻¹⁰
AT_LIMIT = 0.1 * SLOP  # m; a motor with less room than this is against its limit


@hot
def load_joints(system: RowSystem) -> None:
    """Make the pins and rows of joints that are solved directly."""
    system.pins = more_structs(system.pins, len(system.joints), Pin)
    system.widest_error = 0.0
    for i in range(len(system.joints)):
        joint = system.joints[i]
        link = system.links[i]
        link.first = link.end = system.row_count
        link.last_load = 0.0
        system.has_breakable |= joint.is_breakable()
        system.has_capped_drags |= joint.max_force != HUGE
        joint.begin_step()
        if joint.pin_is_rigid:
            load_pin(system, joint, i)
        if joint.has_rows or joint.pin_is_springy:
            joint.update_geometry((0.0, 0.0, 0.0), (1.0, 0.0), (0.0, 0.0, 0.0), (1.0, 0.0))
            if joint.spring is not None:
                joint.orthogonalize()  # for its springs' masses
                joint.compute_jacobians()
            load_axes(system, joint, link, is_direct=True)


@hot
def load_iterated_joints(system: RowSystem) -> None:
    """Make the rows of joints that are solved by iteration. They are orthogonal to the pin, which has a lane."""
    system.widest_error = 0.0
    for i in range(len(system.joints)):
        joint = system.joints[i]
        joint.begin_step()
        joint.update_geometry((0.0, 0.0, 0.0), (1.0, 0.0), (0.0, 0.0, 0.0), (1.0, 0.0))
        joint.orthogonalize()
        load_axes(system, joint, system.links[i], is_direct=False)


@hot
def load_axes(system: RowSystem, joint: JointState, link: Link, is_direct: bool) -> None:
    link.first = system.row_count
    for k in range(len(joint.axes)):
        load_axis(system, joint, link, k, is_direct)
    if is_direct and joint.pin_is_springy:
        joint.load_pin_axes()
        load_axis(system, joint, link, len(joint.axes), is_direct)
        load_axis(system, joint, link, len(joint.axes) + 1, is_direct)
    link.end = system.row_count
    for k in range(link.first, link.end):
        note_error(system, system.rows[k])
    if joint.is_curved:
        system.curved_count += 1


@kernel
def load_pin(system: RowSystem, joint: JointState, i: int) -> None:
    pin = system.pins[system.pin_count]
    link = system.links[i]
    system.pin_count += 1
    pin.a = link.a
    pin.b = link.b
    pin.coupling = link.coupling
    pin.link = i
    arm_a, arm_b = joint.start_arm_a, joint.start_arm_b
    pin.arm_a = arm_a
    pin.start_arm_a = arm_a
    pin.arm_b = arm_b
    pin.start_arm_b = arm_b
    pin.offset = joint.offset
    pin.lengths = (norm(arm_a), norm(arm_b))
    pin.gap = plus(pin.offset, minus(arm_b, arm_a))
    system.widest_error = max(system.widest_error, max(abs(pin.gap[0]), abs(pin.gap[1])) / system.bodies.meter)
    pin.penalty = system.rigid_penalty(system.mass, joint.base.inverse_mass + joint.held.inverse_mass)
    pin.impulse = scaled(joint.pin_force, system.bodies.h)
    pin.total = (0.0, 0.0)
    pin.curvature = (0.0, 0.0)
    pin.target = (0.0, 0.0)


@hot
def load_axis(system: RowSystem, joint: JointState, link: Link, k: int, is_direct: bool) -> None:
    axis = joint.axis_at(k)
    h = system.bodies.h
    first = system.row_count
    if axis.locked or axis.sprung:
        row = new_joint_row(system, joint, link, k, LOCK if axis.locked else SPRING)
        row.lowest = axis.rest
        row.highest = axis.rest
        row.setting = 0.0
        row.impulse = h * axis.holding_force
        if not axis.locked:
            load_spring(system, row, axis, is_direct)
    system.is_powered |= axis.sprung or axis.motor_speed != 0.0 or axis.is_range_moving()
    if axis.motor_force > 0.0:
        row = new_joint_row(system, joint, link, k, MOTOR)
        row.lowest = axis.low
        row.highest = axis.high
        row.setting = axis.motor_speed
        start_within(row, -h * axis.motor_force, h * axis.motor_force, h * axis.driving_force)
    if axis.low > -HUGE or axis.high < HUGE:
        row = new_joint_row(system, joint, link, k, LIMIT)
        row.lowest = axis.low
        row.highest = axis.high
        row.span = HUGE
        is_low: bool = axis.value - axis.low < axis.high - axis.value
        if axis.limit_force != 0.0 and axis.high - axis.low < SLOP * row.unit:
            is_low = axis.limit_force > 0.0
        start_within(row, 0.0 if is_low else -HUGE, HUGE if is_low else 0.0, h * axis.limit_force)
    if axis.is_range_moving():
        for i in range(first, system.row_count):
            if system.rows[i].role != SPRING:  # the range reaches its setting as the call ends
                system.rows[i].rates = axis.rates
                system.has_moving_ranges = True
                move_range(system.rows[i], -system.bodies.time_left)


@kernel
def move_range(row: Row, seconds: float) -> None:
    row.lowest, row.highest = mul_add((row.lowest, row.highest), row.rates, seconds)


@kernel
def move_ranges(system: RowSystem) -> None:
    """Move on, by one substep, the ranges of the joints whose lengths or limits are changing."""
    if system.has_moving_ranges:
        for i in range(system.row_count):
            move_range(system.rows[i], system.bodies.h)


@hot
def new_joint_row(system: RowSystem, joint: JointState, link: Link, k: int, role: int) -> Row:
    axis = joint.axis_at(k)
    row = system.new_row(link.a, link.b, link.coupling, role)
    follow_axis(system, row, axis, joint.arm_b)
    row.source = k
    row.start_value = axis.value
    mass = system.mass
    if axis.is_angle:
        on_a = dot(joint.arm_a, joint.arm_a) if joint.base.kind == DYNAMIC else 0.0
        on_b = dot(joint.arm_b, joint.arm_b) if joint.held.kind == DYNAMIC else 0.0
        mass = system.inertia + mass * max(on_a, on_b)
        row.unit /= max(joint.base.extent, joint.held.extent, sqrt(max(on_a, on_b)), BARE_RADIUS * row.unit)
    row.penalty = system.rigid_penalty(CONTACT_PENALTY * mass if role == MOTOR else mass, row.inverse_effective_mass)
    return row


@kernel
def start_within(row: Row, low: float, high: float, impulse: float) -> None:
    """Set its bounds and its warm start. An impulse within rounding of a bound counts as at that bound."""
    row.low = low
    row.high = high
    row.impulse = clamp(impulse, low, high)
    row.state = state_at(row, (1.0 + BOUND_ROUNDING) * impulse)


@kernel
def follow_axis(system: RowSystem, row: Row, axis: AxisConstraint, arm_b: XY) -> None:
    a, b = system.nodes[row.a], system.nodes[row.b]
    set_jacobian(row, a, b, axis.direction_a, axis.direction, axis.lever_a, axis.lever_b)
    row.value = axis.value
    row.torque_share = axis.lever_b - cross(arm_b, axis.direction)


@hot
def follow_bodies(system: RowSystem, lookahead: float) -> None:
    """Bring the pins and rows up to date with the bodies' moves, and `lookahead` seconds more at their velocities."""
    read_moves(system, lookahead)
    if system.curved_count > 0:
        for i in range(len(system.joints)):
            if system.joints[i].is_curved:
                a, b = system.nodes[system.links[i].a], system.nodes[system.links[i].b]
                system.joints[i].update_geometry(a.move, a.rotation, b.move, b.rotation)
    follow_nodes(system)


@hot
def follow_iterated_joints(system: RowSystem) -> None:
    """Bring the rows of iterated joints up to date with the bodies' moves."""
    read_moves(system, 0.0)
    for i in range(len(system.joints)):
        joint = system.joints[i]
        a, b = system.nodes[system.links[i].a], system.nodes[system.links[i].b]
        joint.update_geometry(a.move, a.rotation, b.move, b.rotation)
        joint.orthogonalize()
        follow_joint(system, joint, system.links[i])
    update_values(system)


@kernel
def read_moves(system: RowSystem, lookahead: float) -> None:
    nodes = system.nodes
    for i in range(1, system.node_count):
        nodes[i].move = mul_add3(system.bodies.move(nodes[i].slot), nodes[i].velocity, lookahead)
    if system.has_joints():
        for i in range(1, system.node_count):
            nodes[i].rotation = rotation_of(nodes[i].move[2])


@hot
def follow_substep(system: RowSystem) -> None:
    """Take the pins and rows one substep ahead. `update_curvature` has given the joints their geometry there."""
    nodes = system.nodes
    h = system.bodies.h
    stretch_springs(system)
    for i in range(1, system.node_count):
        nodes[i].move = mul_add3(nodes[i].move, nodes[i].velocity, h)
        nodes[i].rotation = next_rotation(nodes[i], h)
    follow_nodes(system)


@hot
def follow_nodes(system: RowSystem) -> None:
    """Set the pins' arms and the rows' Jacobians and values from the nodes' moves, and find the widest error."""
    widest = 0.0
    for i in range(system.pin_count):
        pin = system.pins[i]
        a, b = system.nodes[pin.a], system.nodes[pin.b]
        arm_a, arm_b = rotate(pin.start_arm_a, a.rotation), rotate(pin.start_arm_b, b.rotation)
        gap = plus(plus(pin.offset, minus(arm_b, arm_a)), (b.move[0] - a.move[0], b.move[1] - a.move[1]))
        pin.arm_a, pin.arm_b = arm_a, arm_b
        pin.gap = gap
        if pin.penalty > 0.0:  # or else it has yielded
            widest = max(widest, max(abs(gap[0]), abs(gap[1])))
    if system.curved_count > 0:
        for i in range(len(system.joints)):
            if system.joints[i].is_curved:
                follow_joint(system, system.joints[i], system.links[i])
    system.widest_error = widest / system.bodies.meter
    update_values(system)


@hot
def follow_joint(system: RowSystem, joint: JointState, link: Link) -> None:
    """Give the joint's rows the Jacobians that its axes now have."""
    add_reaction(system, joint, link)
    for k in range(link.first, link.end):
        row = system.rows[k]
        follow_axis(system, row, joint.axis_at(row.source), joint.arm_b)
        row.start_value = row.value - along_row(row, system.nodes[row.a].move, system.nodes[row.b].move)


@kernel
def update_values(system: RowSystem) -> None:
    for i in range(system.row_count):
        row = system.rows[i]
        if row.role != FRICTION:
            row.value = row.start_value + along_row(row, system.nodes[row.a].move, system.nodes[row.b].move)
            note_error(system, row)


@kernel
def note_error(system: RowSystem, row: Row) -> None:
    if holds_value(row) and abs(error_of(row)) > system.widest_error * row.unit:
        system.widest_error = abs(error_of(row)) / row.unit


@kernel
def set_target(row: Row, rate: float, bias_rate: float, top_speed: float) -> None:
    """Set a joint row's target speed, which may just reach a limit in one substep and undoes errors at `bias_rate`.

    A motor's target is clamped in the same way, so that a strong one cannot force its way through a limit.
    """
    if row.role == SPRING:
        set_spring_target(row)
    elif row.role == LOCK:
        row.target = row.rates[0] + clamp((row.lowest - row.value) * bias_rate, -top_speed, top_speed)
    else:
        down = row.lowest - row.value
        up = row.highest - row.value
        least = row.rates[0] + min(down * rate, max(min(down * bias_rate, top_speed), 0.0))
        most = row.rates[1] + max(up * rate, min(max(up * bias_rate, -top_speed), 0.0))
        row.span = most - least
        if row.role == MOTOR:
            row.target = clamp(row.setting, least, most)
        else:
            row.target = least if row.high > 0.0 else most


@hot
def update_curvature(system: RowSystem) -> float:
    """Allow in the targets for the arcs on which the anchors move, at the present velocities.

    Returns the largest change, as the metres by which the last targets would have missed.
    """
    nodes = system.nodes
    h = system.bodies.h
    rate = system.bodies.rate
    largest = 0.0
    fastest = 0.0
    for i in range(1, system.node_count):
        turn = h * nodes[i].velocity[2]
        q = turn * turn
        cosine = q * (-0.5 + q * (1.0 / 24.0 + q * (-1.0 / 720.0 + q * (1.0 / 40320.0))))
        nodes[i].arc = (rate * cosine, rate * turn * q * (-1.0 / 6.0 + q * (1.0 / 120.0 - q * (1.0 / 5040.0))))
        fastest = max(fastest, q)
    if fastest > SERIES_LIMIT:
        for i in range(1, system.node_count):
            turn = h * nodes[i].velocity[2]
            nodes[i].arc = scaled(minus(rotation_of(turn), (1.0, turn)), rate)
    for i in range(system.pin_count):
        pin = system.pins[i]
        change = minus(curvature_of(pin, nodes[pin.a], nodes[pin.b]), pin.curvature)
        pin.curvature = plus(pin.curvature, change)
        pin.target = minus(pin.target, change)
        largest = max(largest, max(abs(change[0]), abs(change[1])))
    if system.curved_count > 0:
        for i in range(len(system.joints)):
            joint = system.joints[i]
            link = system.links[i]
            if joint.is_curved:
                a, b = nodes[link.a], nodes[link.b]
                move_a, move_b = mul_add3(a.move, a.velocity, h), mul_add3(b.move, b.velocity, h)
                joint.update_geometry(move_a, next_rotation(a, h), move_b, next_rotation(b, h))
                for k in range(link.first, link.end):
                    row = system.rows[k]
                    if row.role != MOTOR:
                        more = (
                            (joint.axis_at(row.source).value - row.value) * rate - system.speed_of(row) - row.curvature
                        )
                        row.curvature = row.curvature + more
                        row.target = row.target - more
                        largest = max(largest, abs(more) * firmness(row))
    return largest * h / system.bodies.meter


@kernel
def firmness(row: Row) -> float:
    """The share of a change in its target that the row's speed would follow."""
    if row.role == SPRING:
        return 1.0 - 1.0 / (1.0 + row.penalty * row.inverse_effective_mass)
    return 1.0 if row.role == LOCK or row.impulse != 0.0 else 0.0


@kernel
def curvature_of(pin: Pin, a: Node, b: Node) -> XY:
    return minus(rotate(pin.arm_b, b.arc), rotate(pin.arm_a, a.arc))


@kernel
def next_rotation(node: Node, h: float) -> XY:
    return rotate(node.rotation, mul_add((1.0, h * node.velocity[2]), node.arc, h))


@kernel
def add_reaction(system: RowSystem, joint: JointState, link: Link) -> None:
    """Move the rows' totals into the joint's, before their Jacobians change."""
    for k in range(link.first, link.end):
        row = system.rows[k]
        joint.impulse = mul_add3(joint.impulse, reaction_of(row), row.total)
        if row.role == MOTOR:
            joint.motor_impulse += row.total
        row.total = 0.0


@hot
def add_reactions(system: RowSystem) -> None:
    for i in range(system.pin_count):
        pin = system.pins[i]
        joint = system.joints[pin.link]
        joint.impulse = mul_add3(joint.impulse, (pin.total[0], pin.total[1], 0.0), 1.0)
    if system.row_count > 0:
        for i in range(len(system.joints)):
            add_reaction(system, system.joints[i], system.links[i])


@kernel
def is_stalled(motor: Row) -> bool:
    """Whether a motor is against a limit. `set_target` spares it that fight, but a real one would push its hardest."""
    room = motor.highest - motor.value if motor.setting > 0.0 else motor.value - motor.lowest
    return (
        motor.setting != 0.0 and room < AT_LIMIT * motor.unit and abs(motor.target) < STALLED_SHARE * abs(motor.setting)
    )


@hot
def store_joints(system: RowSystem) -> None:
    """Leave the warm start and the step's reaction in the joints."""
    bodies = system.bodies
    add_reactions(system)
    for i in range(system.pin_count):
        store_pin(system.joints[system.pins[i].link], bodies, system.pins[i].impulse)
    for i in range(len(system.joints)):
        joint = system.joints[i]
        link = system.links[i]
        store_reaction(joint, bodies)
        for k in range(link.first, link.end):
            row = system.rows[k]
            axis = joint.axis_at(row.source)
            if row.role < MOTOR:
                axis.holding_force = bodies.next_force(axis.holding_force, row.impulse)
                if row.role == SPRING:
                    store_spring(row, axis)
            elif row.role == MOTOR:
                axis.driving_force = bodies.next_force(axis.driving_force, row.impulse)
                if is_stalled(row) and axis.motor_force < HUGE:
                    joint.motor_reaction = axis.motor_force if row.setting > 0.0 else -axis.motor_force
            else:
                axis.limit_force = row.impulse * bodies.base_rate
        if joint.is_direct and joint.pin_is_springy:
            joint.store_pin_axes()


@kernel
def store_reaction(joint: JointState, bodies: SolverBodies) -> None:
    """Turn the step's impulses into mean forces.

    A step that is shorter than a standard substep has only its share in the mean, as in `next_force`.
    """
    share = min(bodies.dt * bodies.base_rate, 1.0)
    joint.reaction = mul_add3(scaled3(joint.reaction, 1.0 - share), joint.impulse, share / bodies.dt)
    joint.motor_reaction = joint.motor_reaction * (1.0 - share) + joint.motor_impulse * share / bodies.dt
    joint.impulse = (0.0, 0.0, 0.0)
    joint.motor_impulse = 0.0


@kernel
def store_pin(joint: JointState, bodies: SolverBodies, impulse: XY) -> None:
    x = bodies.next_force(joint.pin_force[0], impulse[0])
    y = bodies.next_force(joint.pin_force[1], impulse[1])
    joint.pin_force = (x, y)
