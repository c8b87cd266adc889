"""An artillery game: shell the other tank, over ground that is blown away. It is in pixels, with y down."""

import math
import random

import pygame

from physics import Body, Box, Circle, Polygon, Vec2, World, carve, explode
from physics.pygame import View, blit, draw

from . import artillery_art as art
from .loop import SIZE
from .text import banner, table

METER = 30  # pixels
WIDTH, SEA_LEVEL = SIZE[0], 660
FASTEST = 760.0  # pixels/s, of a shell after Space has been held for the whole winding time
WINDING_TIME = 2.0  # s
DRIVING_SPEED = 45.0  # pixels/s
AIMING_SPEED = 0.8  # rad/s
CRATER, BLAST, BLAST_SPEED = 34, 90, 190  # two radii in pixels, and pixels/s
DAMAGE = 50  # of a direct hit, out of 100
PAUSE = 1.5  # s between turns
FIRST_ERROR = 300.0  # pixels by which the rival misses; each shot takes off a part of that


class Tank:
    def __init__(self, world: World, position: Vec2, facing: int) -> None:
        self.body = world.add_body(Box(44, 22, radius=8), position, mass=50, friction=2, layer="tank")
        self.body.local_center = (0, 16)  # so low that it always rolls back onto its tracks
        self.body.angular_damping = 2
        self.facing = facing
        self.elevation = 0.8  # rad
        self.health = 100.0

    @property
    def aim(self) -> Vec2:
        return Vec2(self.facing * math.cos(self.elevation), -math.sin(self.elevation))

    @property
    def muzzle(self) -> Vec2:
        return self.body.draw_position + self.aim * 34

    def speed_to_reach(self, target: Vec2) -> float:
        """Work out the speed at which a shell's parabola goes through the target."""
        across, down = target - self.muzzle
        fall = down + abs(across) * math.tan(self.elevation)  # below the line of the barrel
        return abs(across / self.aim.x) * math.sqrt(self.body.world.gravity.y / (2 * max(fall, 1)))


class Artillery:
    def __init__(self, seed: int | None = None) -> None:
        self.chance = random.Random(seed)
        self.view = View(SIZE)
        self.held = set[int]()
        self.start()

    def start(self) -> None:
        self.world = world = World(gravity=(0, 12 * METER), units_per_meter=METER)
        ridge = self.random_ridge()
        self.ground = world.add_body(Polygon([*ridge, (WIDTH, 720), (0, 720)]), kind="static", layer="ground")
        self.player = Tank(world, ridge[16] - (0, 16), facing=1)
        self.rival = Tank(world, ridge[-17] - (0, 16), facing=-1)
        for foot, count in ((ridge[67], 2), (ridge[70], 3), (ridge[73], 2)):
            for level in range(count):
                world.add_body(Box(22, 22), foot - (0, 14 + 22 * level), mass=4, layer="crate")
        self.turn = self.player
        self.shell: Body | None = None
        self.winding = 0.0  # the share of the fastest shot that has been wound up
        self.error = FIRST_ERROR
        self.last_blast = Vec2(0, 0), -PAUSE  # where and when

    def random_ridge(self) -> list[Vec2]:
        """Make a hill between two low places, with a level top for the crates."""
        phase = self.chance.uniform(0, math.tau)
        xs = range(0, WIDTH + 1, 8)
        hill = (min(170 * math.exp(-(((x - WIDTH / 2) / 130) ** 2)), 150) for x in xs)
        return [Vec2(x, 500 - rise + 16 * math.sin(x / 70 + phase)) for x, rise in zip(xs, hill, strict=True)]

    @property
    def is_over(self) -> bool:
        return min(self.player.health, self.rival.health) <= 0

    def may_fire(self, tank: Tank) -> bool:
        is_quiet = self.shell is None and self.world.time >= self.last_blast[1] + PAUSE
        return is_quiet and self.turn is tank and not self.is_over

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self.held.add(event.key)
            if event.key == pygame.K_r:
                self.start()
        elif event.type == pygame.KEYUP:
            self.held.discard(event.key)
            if event.key == pygame.K_SPACE and self.winding:
                self.fire(self.player, self.winding * FASTEST)

    def update(self, elapsed: float) -> None:
        for events in self.world.steps(elapsed):
            self.steer()
            if self.may_fire(self.rival):
                self.answer()
            if self.shell and (events.began.between(self.shell) or self.shell.position.y > SEA_LEVEL):
                self.burst(self.shell)
            self.sink()

    def steer(self) -> None:
        tank, dt = self.player, self.world.dt
        drive = (pygame.K_RIGHT in self.held) - (pygame.K_LEFT in self.held)
        lift = (pygame.K_UP in self.held) - (pygame.K_DOWN in self.held)
        tracks = tank.body.shapes[0]
        if tracks.surface_velocity.x != -DRIVING_SPEED * drive:
            tracks.surface_velocity = (-DRIVING_SPEED * drive, 0)
        tank.elevation = min(max(tank.elevation + lift * AIMING_SPEED * dt, 0), 2.5)
        is_winding = pygame.K_SPACE in self.held and self.may_fire(tank)
        self.winding = min(self.winding + dt / WINDING_TIME, 1) if is_winding else 0.0

    def answer(self) -> None:
        """Take the rival's turn. It gets the range a little better each time."""
        self.rival.elevation = self.chance.uniform(0.95, 1.15)
        target = self.player.body.position + (self.error * self.chance.choice([-0.4, 1]), 0)
        self.fire(self.rival, self.rival.speed_to_reach(target))
        self.error *= 0.55

    def fire(self, tank: Tank, speed: float) -> None:
        self.shell = self.world.add_body(Circle(4), tank.muzzle, velocity=tank.aim * speed, mass=1, layer="shell")
        self.turn = self.rival if tank is self.player else self.player
        self.winding = 0.0

    def burst(self, shell: Body) -> None:
        self.world.remove(shell)
        self.shell = None
        self.last_blast = shell.position, self.world.time
        crater = Circle(CRATER)
        for body in self.world.query(crater, shell.position, layers=["ground", "crate"]):
            carve(body, crater, shell.position)
        shares = explode(self.world, shell.position, BLAST, BLAST_SPEED)
        for tank in (self.player, self.rival):
            tank.health -= DAMAGE * shares.get(tank.body, 0)

    def sink(self) -> None:
        """Take what has fallen into the sea out of play."""
        for body in self.world.bodies:
            if body.position.y > 2 * SEA_LEVEL:
                body.enabled = False
        for tank in (self.player, self.rival):
            if tank.body.position.y > SEA_LEVEL:
                tank.health = 0

    def draw(self, surface: pygame.Surface) -> None:
        view = self.view
        view.size = surface.get_size()
        view.scale = min(view.size.x / SIZE[0], view.size.y / SIZE[1])
        art.backdrop(surface)
        draw(surface, self.world, view, color=lambda shape: art.COLORS[shape.layer])
        for tank in (self.player, self.rival):
            art.barrel(surface, view, tank.body.draw_position, tank.muzzle)
            blit(surface, art.green_tank() if tank is self.player else art.red_tank(), tank.body, view)
            art.gauge(surface, view, tank.body.draw_position + (0, 24), tank.health / 100, art.HEALTH)
        if self.winding:
            art.gauge(surface, view, self.player.body.draw_position + (0, 33), self.winding, art.POWER)
        place, time = self.last_blast
        art.flash(surface, view, place, CRATER, self.world.time - time)
        art.sea(surface, view.to_screen((0, SEA_LEVEL)).y)

        keys = ("Left Right", "drive"), ("Up Down", "aim"), ("Space", "hold, and let go to fire"), ("R", "restart")
        table(surface, keys, topleft=(10, 10))
        if self.is_over:
            banner(surface, "Victory!" if self.player.health > 0 else "Knocked out", "Press R to play again.")
