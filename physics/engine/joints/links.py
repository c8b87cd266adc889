"""Links: the joints that a step solves, and the passes over them that both solvers make."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.events import Events
from physics.engine.contacts.sleep import wake
from physics.engine.joints.joint import Joint
from physics.engine.joints.link import Link
from physics.engine.joints.pins import Pins, run_pin_pass
from physics.engine.native import cclass, final, hot, prefetch
from physics.engine.roster import detach_joint
from physics.engine.solvers.colouring import take_colour
from physics.engine.solvers.motion import Motion
from physics.engine.tuning import (
    AHEAD,
    COLOURS,
    DYNAMIC,
    HEAD_BYTES,
    HUGE,
    LANES,
    MEASURE,
    PIECE_BYTES,
    PREPARE,
    RELAX,
    SOLVE,
    WARM_START,
)

if TYPE_CHECKING:
    from physics.engine.world import World


@final
@cclass
class Links:
    listed: bool  # the lists stand until a joint, or the sleep of a jointed body, changes
    all: list[Link]  # of the joints that have an awake dynamic body, oldest first
    with_rows: list[Link]
    batches: list[Pins]
    breakable: bool  # some joint has had a break force

    def __init__(self) -> None:
        self.all, self.with_rows, self.batches = [], [], []

    @hot
    def relist(self, world: World) -> None:
        if self.listed:
            return
        found: dict[int, Joint] = {}
        for body in world._awake:  # which grows as we go
            for joint in body._joints:
                other = joint._other(body)
                if other._kind == DYNAMIC:
                    wake(other)
                if body._kind == DYNAMIC:
                    found[joint._serial] = joint
        joints: list[Joint] = [found[serial] for serial in sorted(found)]
        self.all = [joint._link for joint in joints]
        self.with_rows = [link for link in self.all if len(link.rows) > 0]
        self.colour(joints, world._lite)
        self.listed = True

    @hot
    def colour(self, joints: list[Joint], in_turn: bool) -> None:
        """Share the joints out into batches, as solvers/colouring.py does contacts. LiteSolver takes them in turn."""
        colours: list[list[Link]] = [[] for _ in range(2 * COLOURS + 1)]
        for joint in joints:
            joint._base._colours = joint._held._colours = 0
        for joint in joints:
            terrain = joint._base._kind != DYNAMIC or joint._held._kind != DYNAMIC
            colours[COLOURS if in_turn else take_colour(joint._base, joint._held, terrain)].append(joint._link)
        for joint in joints:
            joint._base._colours = joint._held._colours = 0

        spare, self.batches = self.batches, []
        for colour in range(2 * COLOURS + 1):
            links: list[Link] = colours[colour]
            for first in range(0, len(links), LANES):
                pins: Pins = spare.pop() if spare else Pins()
                pins.count = min(len(links) - first, LANES)
                pins.width = 1 if colour == COLOURS else pins.count
                for lane in range(pins.count):
                    links[first + lane].pins, links[first + lane].lane = pins, lane
                self.batches.append(pins)

    @hot
    def run(self, kind: int, motion: Motion) -> None:
        run_pin_pass(kind, self.batches, motion.state)

    @hot
    def prepare(self, motion: Motion) -> None:
        for i in range(len(self.all)):
            prefetch(self.all, i + AHEAD, PIECE_BYTES)
            self.all[i].take_seat(motion)
        self.run(PREPARE, motion)
        for link in self.with_rows:
            link.aim_rows(motion)
            for row in link.rows:
                row.rescale(motion.h)

    @hot
    def warm_start(self, motion: Motion) -> None:
        for link in self.with_rows:
            for row in link.rows:
                row.push(link, motion, row.impulse())
        self.run(WARM_START, motion)

    @hot
    def solve(self, motion: Motion) -> None:
        for link in self.with_rows:
            for row in link.rows:
                row.solve(link, motion, True)
        self.run(SOLVE, motion)

    @hot
    def relax(self, motion: Motion) -> None:
        self.run(MEASURE, motion)
        for link in self.with_rows:
            link.aim_rows(motion)
            for row in link.rows:
                row.solve(link, motion, False)
            link.tally_rows()
        self.run(RELAX, motion)

    @hot
    def tally(self) -> None:
        """For a solver that does not relax: the impulses as they stand are the step's."""
        for link in self.all:
            pins, k = link.pins, link.lane
            pins.total_x[k], pins.total_y[k] = pins.impulse_x[k], pins.impulse_y[k]
            link.tally_rows()

    @hot
    def finish(self, motion: Motion, dt: float) -> None:
        for i in range(len(self.all)):
            prefetch(self.all, i + AHEAD, HEAD_BYTES)
            self.all[i].leave_seat(motion, 1.0 / dt)
        for link in self.with_rows:
            for row in link.rows:
                row.rescale(motion.rate)

    @hot
    def forget(self) -> None:
        for link in self.all:
            link.forget()

    @hot
    def break_overloaded(self, events: Events) -> None:
        if self.breakable:
            for link in self.all:
                joint = link.joint
                if joint._break_force != HUGE and joint._load() > joint._break_force:
                    detach_joint(joint)
                    events._broken = events._broken or []
                    events._broken.append(joint)
