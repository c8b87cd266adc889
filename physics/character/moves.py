"""Moves: walking, steering, jumping and dropping. They work on the numbers that Senses holds."""

from __future__ import annotations

import math

from physics.character.footing import Footing, recoils
from physics.character.senses import LAUNCH_SPEED, Hit, is_character
from physics.values.geometry import Capsule, Circle

DROP = 0.04  # m; far enough into a one-way shape that the next one along does not catch it
GENTLE_LANDING = 1.1  # m/s; just enough to be reported as a hit
UPRIGHT = 0.01  # a face whose normal has less than this of `up` is a wall, which turns no speed aside


class Moves(Footing):
    def control(self, speed: float, jump: float, drop: bool) -> None:
        memory = self.memory
        now = self.world.time
        ground = self.find_ground()
        before = self.along, self.rise
        if jump:
            memory["jump"] = jump
            memory["jump_until"] = now + memory["early_jump"]
        memory["hanging"] = ground is None and self._hangs()
        pace = 0.0
        if ground:
            memory["may_jump_until"] = now + memory["late_jump"]
            pace = self._walk(self.footing, speed)
        else:
            self._steer(speed)

        has_dropped = ground and drop and ground.shape.one_way and self._drop()
        memory["jumped"] = not has_dropped and now <= min(memory["jump_until"], memory["may_jump_until"])
        if memory["jumped"]:
            self._jump(self.footing if ground else None)
        if has_dropped or memory["jumped"]:
            ground = None
            memory["may_jump_until"] = -1.0
            memory["jump_until"] = -1.0
        if speed:
            memory["facing"] = math.copysign(1, speed)
        if ground is None:
            self._look_ahead_in_the_air()
        else:
            self._hold_on(self.footing)
            if move := pace * self._interval():
                self._look_ahead(move, move * self.footing.slope())
        memory["time"] = now
        memory["grounded"] = ground is not None
        self._commit()
        if len(self.passed) > 1:
            self._carry_riders(self.along - before[0], self.rise - before[1])

    def _interval(self) -> float:
        """Guess the time until the next `control`."""
        return max(self.elapsed, self.world.dt)

    def _commit(self) -> None:
        body = self.body
        velocity = body.velocity = self.vector(self.along, self.rise)
        if self.shift_along or self.shift_up:
            body.nudge(self.vector(self.shift_along, self.shift_up))
            self.position = body.position
        self.memory["rise"] = self.rise
        self.memory["sent"] = [*self.position, *velocity]
        self.shape.data = self.memory

    def _walk(self, ground: Hit, speed: float) -> float:
        """Speed up along the slope, and lose any speed away from it. Returns the pace that it means to go at."""
        memory = self.memory
        under = ground.shape.body
        slope = ground.slope()
        self._note_slope(ground)
        if self.gap > self.skin:
            self.shift_up -= self.gap
        if under.kind != "dynamic":
            if memory["slope"]:
                self._undo_slide(-memory["slope"], slope)
            if memory["grounded"]:
                self.along += self.carry - memory["carry"]  # when a platform turns round, so does it
        # The frame that it takes into the air is that of its ground, but a light one has to keep its speed for a while.
        share = under.mass / (under.mass + self.body.mass) if recoils(under) else 1.0
        memory["carry"] += share * (self.carry - memory["carry"])
        most = memory["acceleration"] * self.elapsed
        shortfall = speed - (self.along - self.carry)
        change = min(max(shortfall, -most), most)
        if recoils(under):
            parting = self.rise - self.lift - (self.along - self.carry) * slope
            self.rise -= max(parting, 0.0) * under.mass / (under.mass + self.body.mass)
            if self.elapsed:
                # Over several steps, the speed that this gives in the first has to average out with what gravity takes.
                holding = self._pull_down(ground) * (self.elapsed + self.world.dt) / 2
                self.push_off(ground, shortfall / ground.normal_up, change / ground.normal_up, holding)
            return self.along - self.carry + change
        self.along += change
        self.rise = self.lift + (self.along - self.carry) * slope
        return self.along - self.carry

    def _hold_on(self, ground: Hit) -> None:
        """Keep from sliding down terrain, as friction would. On a dynamic ground that is part of its push."""
        if (force := self.body.mass * self._pull_down(ground)) and not recoils(ground.shape.body):
            self.body.apply_force(self.vector(force * ground.normal_up, -force * ground.normal_along))

    def _note_slope(self, ground: Hit) -> None:
        """At a crest, the level is found while a corner is still on the slope."""
        self.memory["slope"] = ground.normal_along
        if not ground.normal_along:
            for along, up in self.normals:
                if along and up <= -self.level:
                    self.memory["slope"] = -along

    def _pull_down(self, ground: Hit) -> float:
        """Give the acceleration with which it would slide back along the ground."""
        if not self.is_in_field:
            return -self.gravity * ground.normal_along - self.gravity_along * ground.normal_up
        steady = 0.1 * LAUNCH_SPEED * self.meter  # in a field, go by what the ground has borne
        borne = [c.impulse for c in self.solid if c.shape_b is ground.shape and c.speed < steady]
        return math.fsum(borne) / (self.world.dt * self.body.mass) * ground.slope()

    def _undo_slide(self, sine: float, slope: float) -> None:
        """Take back what a face of that sine has turned aside since the last `control`: of a landing, or its weight."""
        memory = self.memory
        if "sent" not in memory or (memory["grounded"] and self.elapsed < 1.5 * self.world.dt):
            return
        fall = self.felt_gravity() * self.elapsed + (0.0 if memory["grounded"] else abs(memory["rise"] - self.lift))
        uphill = math.copysign(1.0, sine)
        sent, _ = self.local(memory["sent"][2:])
        most = (fall + (0.0 if memory["grounded"] else abs(sent - self.carry))) * abs(sine)
        self.along += uphill * min(max(uphill * (sent - self.along), 0.0), most)
        if back := uphill * min(max(-uphill * self.slip, 0.0), most * self.elapsed):
            hit = self.cast(back, back * slope)
            back *= hit.fraction if hit else 1.0
            self.shift_along += back
            self.shift_up += back * slope

    def _look_ahead(self, along: float, up: float) -> None:
        """Aim over a slope that the coming move would run into, get onto a step, or stop at a slanting face."""
        hit = self.cast(along, up)
        interval = self._interval()
        fall = self.felt_gravity() * interval * interval  # at most
        if hit is None:
            if any(across * along > 0.9 * abs(along) for across, _ in self.normals) and self.step_over(along):
                self.shift_up += fall  # it has sunk behind an edge that is too low for a cast to meet
            return
        if self._can_kick(hit, along):
            return
        if hit.normal_up >= self.level and not self.is_pebble(hit.shape.body):
            self.rise += ((hit.fraction - 1) * (along * hit.normal_along / hit.normal_up + up) + fall) / interval
        elif height := self.step_over(along):
            self.shift_up += height + fall
            self.rise -= up / interval
        elif hit.shape.body.kind != "dynamic" and abs(hit.normal_up) > UPRIGHT:
            self.shift_along += along * hit.fraction
            self.shift_up += up * hit.fraction
            self.along -= along / interval
            self.rise -= up / interval

    def _can_kick(self, hit: Hit, along: float) -> bool:
        """Whether that is a light ball with room to roll. One with none would be squeezed out, so it is climbed."""
        ball = hit.shape.body
        if not (is_round(hit) and self.is_pebble(ball)):
            return False
        end = ball.position + self.vector(2 * along, self.skin)
        return not self.world.cast(hit.shape.geometry, ball.position, end, angle=ball.angle, ignore=(ball, self.body))

    def _hangs(self) -> bool:
        """Whether a joint holds it in the air. Once one has, a rope that goes slack still counts."""
        for joint in self.body.joints:
            other = joint.a if joint.b is self.body else joint.b
            pull = self.local(joint.reaction_force)[1] * (1 if joint.b in (None, self.body) else -1)
            if other is None or other.kind != "dynamic" or pull > 0.1 * self.body.mass * self.felt_gravity():
                return True
        return bool(self.memory.get("hanging") and self.body.joints)

    def _steer(self, speed: float) -> None:
        """With nothing to push off, it does not press on what is beside it."""
        memory = self.memory
        most = memory["air_control"] * memory["acceleration"] * self.elapsed
        change = min(max(memory["carry"] + speed - self.along, -most), most)
        if change and (change * speed > 0 or not memory["hanging"]):  # a swing can be pumped, but is never braked
            ahead = self.cast(math.copysign(self.skin, change), 0.0)
            if ahead is None or ahead.normal_up >= self.level:
                self.along += change

    def _look_ahead_in_the_air(self) -> None:
        interval = self._interval()
        rise = self.rise - self.gravity * interval
        hit = self.cast(self.along * interval, rise * interval)
        if hit is None or hit.normal_up <= UPRIGHT:
            return
        if hit.shape.body.kind != "dynamic":
            if hit.normal_up < self.level:
                self._keep_off(hit, rise, interval)
        elif rise < -GENTLE_LANDING * self.meter and self.is_pebble(hit.shape.body):
            # A slanting touch would shoot a pebble out at many times the speed of the landing.
            if (hit.normal_along or is_round(hit)) and self.footing_on(hit):
                self.shift_up += rise * hit.fraction * interval
                self.rise = -GENTLE_LANDING * self.meter

    def _keep_off(self, steep: Hit, rise: float, interval: float) -> None:
        """Come no faster than a face that is too steep to walk on recedes, or it would turn a run into a climb."""
        carry, lift = self.velocity_of(steep)
        toward = -math.copysign(1.0, steep.normal_along)
        approach = toward * (self.along - carry)
        receding = max(rise - lift, 0.0) * steep.normal_up / abs(steep.normal_along)
        if approach > receding:
            self.shift_along += toward * (approach - receding) * steep.fraction * interval
            self.along = carry + toward * receding

    def _jump(self, ground: Hit | None) -> None:
        """Take off from the ground as it moves under its feet: a lift that rises, or a slope that it runs up."""
        is_loose = ground is not None and recoils(ground.shape.body)
        base = max(self.rise, min(self.lift, 0.0) if is_loose else self.lift) if ground else 0.0
        gain = max(self.memory["jump"] + base - self.rise, 0.0)
        self.rise += gain
        if ground and is_loose:
            mass = min(self.body.mass, self.mass_under(ground, 0.0, 1.0))
            ground.shape.body.apply_impulse(self.vector(0.0, -gain * mass), ground.point)

    def _drop(self) -> bool:
        if self.cast(0.0, -DROP * self.meter, solid_only=True):
            return False
        self.body.drop_through()
        self.shift_up -= DROP * self.meter
        return True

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
                    rider.nudge(self.vector(self.shift_along, self.shift_up))
                    memory = rider.shapes[0].data
                    rider.shapes[0].data = memory | {"rise": memory["rise"] + rise, "carry": memory["carry"] + along}


def is_round(hit: Hit) -> bool:
    return isinstance(hit.shape.geometry, Circle | Capsule)
