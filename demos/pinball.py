"""Pinball: keep the ball up with the flippers, hit the bumpers, and shoot round the loop."""

import pygame

from physics import Circle, Events, Motor, Vec2

from . import pinball_art as art
from .pinball_table import BALL, LAUNCH, SIZE, Table
from .text import banner, table, write

FLIPPER_KEYS = {pygame.K_LEFT: 0, pygame.K_a: 0, pygame.K_RIGHT: 1, pygame.K_d: 1}
PLUNGER_KEYS = (pygame.K_SPACE, pygame.K_DOWN)
POINTS = {"bumper": 100, "sling": 10, "lamp": 250, "loop": 1000}
KICK = {"bumper": 450, "sling": 400}  # pixels/s
FLIP_SPEED, FLIP_TORQUE = 20.0, 3e7  # rad/s, kg·pixels²/s²
BALLS, LONGEST_PULL = 3, 1.0  # s


class Pinball(Table):
    def __init__(self) -> None:
        super().__init__()
        self.view = art.view_for((1120, 700))
        self.score, self.balls_left, self.loops = 0, BALLS, 0
        self.pulled_at: float | None = None
        self.lit_at = dict.fromkeys(self.world.bodies, -9.0)
        self.gate_at = -9.0, self.gates[0]  # when the ball last passed an end of the loop, and which
        self.ball = self.world.add_body(Circle(BALL), LAUNCH, mass=1, friction=0.02, restitution=0.25, layer="ball")
        self.flip(0, up=False)
        self.flip(1, up=False)

    @property
    def pull(self) -> float:
        """How far the plunger is drawn back, from 0 to 1."""
        return 0.0 if self.pulled_at is None else min((self.world.time - self.pulled_at) / LONGEST_PULL, 1)

    def flip(self, side: int, up: bool) -> None:
        self.flippers[side].motor = Motor(FLIP_SPEED * (1 if up == bool(side) else -1), FLIP_TORQUE)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type not in (pygame.KEYDOWN, pygame.KEYUP):
            return
        down = event.type == pygame.KEYDOWN
        if event.key in FLIPPER_KEYS:
            self.flip(FLIPPER_KEYS[event.key], down)
        elif event.key in PLUNGER_KEYS:
            if not down and self.ball.alive and self.ball.position.distance_to(LAUNCH) < BALL:
                self.ball.velocity = 0, -1050 - 450 * self.pull
            self.pulled_at = self.world.time if down else None
        elif event.key == pygame.K_r and down:
            Pinball.__init__(self)

    def update(self, elapsed: float) -> None:
        for events in self.world.steps(elapsed):
            self.react(events)

    def react(self, events: Events) -> None:
        now = self.world.time
        for layer, kick in KICK.items():
            for hit in events.hits.between(layer, "ball"):
                self.ball.apply_impulse(hit.normal * kick * self.ball.mass)
                self.score, self.lit_at[hit.a] = self.score + POINTS[layer], now
        for contact in events.began.between("lamp", "ball"):
            self.score, self.lit_at[contact.a] = self.score + POINTS["lamp"], now
        for contact in events.began.between("gate", "ball"):
            if contact.a is not self.gate_at[1] and now < self.gate_at[0] + 1.5:
                self.score, self.loops = self.score + POINTS["loop"], self.loops + 1
                self.lit_at |= dict.fromkeys(self.gates, now)
            self.gate_at = now, contact.a
        if events.began.between("drain", "ball"):
            self.balls_left -= 1
            self.ball.position, self.ball.velocity = LAUNCH, (0, 0)
            if not self.balls_left:
                self.world.remove(self.ball)

    def draw(self, surface: pygame.Surface) -> None:
        self.view = view = art.view_for(surface.get_size())
        glows = {body: max(1 - 2.5 * (self.world.time - at), 0) for body, at in self.lit_at.items()}
        art.draw_table(surface, view, self, glows, self.pull)

        x, y = view.to_screen(Vec2(SIZE.x + 30, 110))
        write(surface, f"{self.score:,}", 72, topleft=(x, y))
        status = ("balls", str(self.balls_left)), ("loops", str(self.loops))
        keys = ("left, right", "flippers"), ("Space", "hold, then launch"), ("R", "restart")
        table(surface, [*status, *keys], topleft=(x, y + 70))
        if not self.balls_left:
            banner(surface, "Game over", f"{self.score:,} points. Press R to play again.")
