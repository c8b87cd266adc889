"""Moves: walking, steering, jumping and dropping. They work on the numbers that Senses holds."""

from __future__ import annotations

import math

from physics.character.senses import LAUNCH_SPEED, Hit, Senses, is_character
from physics.engine import Body

DROP = 0.04  # m; far enough into a one-way shape that the next one along does not catch it


class Moves(Senses):
    def control(self, speed: float, jump: float, drop: bool) -> None:
        memory = self.memory
        now = self.world.time
        ground = self.find_ground()
        before = self.along, self.rise
        if jump:
            memory["jump"], memory["jump_until"] = jump, now + memory["early_jump"]
        memory["hanging"] = ground is None and self._hangs()
        if ground:
            memory["may_jump_until"] = now + memory["late_jump"]
            memory["slope"] = ground.normal_along
            if not ground.normal_along:  # at a crest, the level is found while a corner is still on the slope
                for contact in self.solid:
                    along, up = self.local(contact.normal)
                    memory["slope"] = -along if along and up <= -self.level else memory["slope"]
            self._walk(ground, speed)
        else:
            self._steer(speed)

        if ground and drop and ground.shape.one_way and self._drop():
            ground = None
            memory["may_jump_until"] = -1.0
            memory["jump_until"] = -1.0
        elif now <= min(memory["jump_until"], memory["may_jump_until"]):
            self._jump(ground)
            ground = None
            memory["may_jump_until"] = -1.0
            memory["jump_until"] = -1.0
        if speed:
            memory["facing"] = math.copysign(1, speed)
        memory["time"] = now
        memory["grounded"] = ground is not None
        memory["rise"] = self.rise

        self.shape.data = memory
        self.body.velocity = self.vector(self.along, self.rise)
        if self.shift_along or self.shift_up:
            self.body.position = self.position + self.vector(self.shift_along, self.shift_up)
        if len(self.passed) > 1:
            self._carry_riders(self.along - before[0], self.rise - before[1])

    def _walk(self, ground: Hit, speed: float) -> None:
        memory = self.memory
        under = ground.shape.body
        dt = self.elapsed or self.world.dt
        if under.kind != "dynamic" and memory["grounded"]:
            self.along += self.carry - memory["carry"]  # when a platform turns round, so does it
        memory["carry"] = self.carry
        if self.gap > self.skin:
            self.shift_up -= self.gap

        # Speed up along the slope, and lose any speed away from it.
        slope = -ground.normal_along / ground.normal_up
        most = memory["acceleration"] * self.elapsed
        change = min(max(speed - (self.along - self.carry), -most), most)
        if recoils(under):
            self._push_off(ground, change, change * slope)
            parting = self.rise - self.lift - (self.along - self.carry) * slope
            self.rise -= max(parting, 0.0) * under.mass / (under.mass + self.body.mass)
        else:
            self.along += change
            self.rise = self.lift + (self.along - self.carry) * slope

        # With no friction to hold it on a slope, this does, and the ground bears all of its weight.
        if slope:
            grip = self._weight(ground) * slope / (1 + slope * slope)
            self.body.apply_force(self.vector(grip, grip * slope))
            under.apply_force(self.vector(-grip, -grip * slope), ground.point)
        if move := (self.along - self.carry) * dt:
            self._look_ahead(move, move * slope, dt)

    def _weight(self, ground: Hit) -> float:
        if not self.is_in_field:
            return self.body.mass * self.gravity
        steady = 0.1 * LAUNCH_SPEED * self.meter  # in a field, go by what the ground has borne
        borne = [c.impulse for c in self.solid if c.shape_b is ground.shape and c.speed < steady]
        return math.fsum(borne) / (self.world.dt * ground.normal_up)

    def _look_ahead(self, along: float, up: float, dt: float) -> None:
        """Aim over a slope that the coming move would run into, get onto a step, or stop at a wall."""
        hit = self.cast(along, up)
        fall = self.gravity * dt * dt  # at most, in the step
        if hit is None:
            return
        if hit.normal_up >= self.level:
            self.rise += ((hit.fraction - 1) * (along * hit.normal_along / hit.normal_up + up) + fall) / dt
        elif height := self.step_over(along):
            self.shift_up += height + fall
            self.rise -= up / dt
        elif hit.shape.body.kind != "dynamic" and hit.normal_up > 0.01:  # it would ride up a steep slope
            self.shift_along = self.shift_along + along * hit.fraction
            self.shift_up = self.shift_up + up * hit.fraction
            self.along = self.along - along / dt
            self.rise = self.rise - up / dt

    def _hangs(self) -> bool:
        """Whether a joint holds it in the air. Once one has, a rope that goes slack still counts."""
        for joint in self.body.joints:
            other = joint.a if joint.b is self.body else joint.b
            pull = self.local(joint.reaction_force)[1] * (1 if joint.b in (None, self.body) else -1)
            if other is None or other.kind != "dynamic" or pull > 0.1 * self.body.mass * self.gravity:
                return True
        return bool(self.memory.get("hanging") and self.body.joints)

    def _steer(self, speed: float) -> None:
        memory = self.memory
        most = memory["air_control"] * memory["acceleration"] * self.elapsed
        change = min(max(memory["carry"] + speed - self.along, -most), most)
        if change and (change * speed > 0 or not memory["hanging"]):  # a swing can be pumped, but is never braked
            ahead = self.cast(math.copysign(self.skin, change), 0.0)
            if ahead is None or not 0.01 <= ahead.normal_up < self.level:
                self.along += change  # but not into a steep slope, which it would climb or cling to

    def _jump(self, ground: Hit | None) -> None:
        gain = max(self.memory["jump"] + (self.velocity_of(ground)[1] if ground else 0.0) - self.rise, 0.0)
        self.rise += gain
        if ground and recoils(ground.shape.body):
            mass = min(self.body.mass, self._mass_under(ground, 0.0, 1.0))
            ground.shape.body.apply_impulse(self.vector(0.0, -gain * mass), ground.point)

    def _drop(self) -> bool:
        if self.cast(0.0, -DROP * self.meter, solid_only=True):
            return False
        self.body.drop_through()
        self.shift_up -= DROP * self.meter
        return True

    def _push_off(self, ground: Hit, along: float, up: float) -> None:
        """Change its velocity relative to a dynamic body, which recoils. A light one takes no more than half."""
        mine, theirs = self.body.mass, self._mass_under(ground, along, up)
        recoil = mine / (mine + max(theirs, mine))
        self.along = self.along + along * (1 - recoil)
        self.rise = self.rise + up * (1 - recoil)
        ground.shape.body.apply_impulse(self.vector(-along * recoil * theirs, -up * recoil * theirs), ground.point)
        self.carry, self.lift = self.velocity_of(ground)

    def _mass_under(self, ground: Hit, along: float, up: float) -> float:
        """The effective mass of a dynamic ground, for a push that way at its feet."""
        under = ground.shape.body
        lever = (ground.point - under.center_of_mass).cross(self.vector(along, up)) / (math.hypot(along, up) or 1.0)
        return 1 / (1 / under.mass + (0.0 if under.fixed_rotation else lever * lever / under.inertia))

    def _carry_riders(self, along: float, rise: float) -> None:
        """Those on its head move by what is relative to it. So it is all one which of them is controlled first."""
        carrying = [self.body]
        seen = {self.body}
        for carrier in carrying:  # which grows as we go
            for rider in [c.b for c in carrier.contacts if self.local(c.normal)[1] > 0.9]:
                ground = rider.ground
                if rider not in seen and ground and ground.b is carrier and is_character(rider):
                    carrying.append(rider)
                    seen.add(rider)
                    rider.velocity += self.vector(along, rise)
                    rider.position += self.vector(self.shift_along, self.shift_up)
                    memory = rider.shapes[0].data
                    rider.shapes[0].data = memory | {"rise": memory["rise"] + rise, "carry": memory["carry"] + along}


def recoils(body: Body) -> bool:
    """Another character does not: it keeps its own footing."""
    return body.kind == "dynamic" and not is_character(body)
