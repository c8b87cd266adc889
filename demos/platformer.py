"""A platform game: a bridge, a ferry, a rope and a lift, and then ice, a tunnel, a pool and an urchin."""

import math

import pygame

from physics import Box, Hinge, Vec2
from physics.pygame import View, blit

from . import platformer_art as art
from .art import hills, sky, timber
from .level import CROUCHING, STANDING, TILE, Level
from .loop import SIZE
from .text import banner, table

WALK = {pygame.K_LEFT: -1, pygame.K_a: -1, pygame.K_RIGHT: 1, pygame.K_d: 1}
JUMP, DROP = {pygame.K_SPACE, pygame.K_UP, pygame.K_w}, {pygame.K_DOWN, pygame.K_s}
SPEED, TAKE_OFF, PUMP = 6.5 * TILE, 13 * TILE, 60 * TILE  # pixels/s, pixels/s, and the force that works a swing
SKY = 40 * TILE  # over the map, which the view may show
GRIP, GRIP_ON_ICE, KNOCKBACK = 55 * TILE, 5 * TILE, Vec2(9, -10) * TILE  # pixels/s², and pixels/s


class Platformer(Level):
    def __init__(self) -> None:
        super().__init__()
        self.terrain = art.terrain(self.layers["ground"])
        self.view = View(SIZE, bounds=(0, -SKY, *self.terrain.get_size()))
        self.held, self.pressed = set[int](), set[int]()
        self.grip: Hinge | None = None
        self.coins = 0
        self.won = False
        self.facing = 1
        self.let_go_at = -1.0
        self.hurt_at = -1.0
        self.safe_place = self.hero.body.position

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self.held.add(event.key)
            self.pressed.add(event.key)
            if event.key == pygame.K_r:
                Platformer.__init__(self)
        elif event.type == pygame.KEYUP:
            self.held.discard(event.key)

    def update(self, elapsed: float) -> None:
        world, body = self.world, self.hero.body
        for events in world.steps(elapsed):
            for contact in events.began.between("player", "coin"):
                self.coins += 1
                world.remove(contact.b)
            self.won = self.won or bool(events.began.between("player", "flag"))
            for contact in events.began.between("player", "urchin"):
                away = math.copysign(1, body.position.x - contact.point.x)
                body.velocity, self.hurt_at = (away * KNOCKBACK.x, KNOCKBACK.y), world.time
            for mover, home in self.homes.items():
                travel = Vec2(mover.data["travel_x"], mover.data["travel_y"])
                mover.velocity = 6 * (home + travel * (1 - math.cos(0.9 * world.time)) / 2 - mover.position)

            if (
                body.ground
                and body.ground.shape_b.layer == "ground"
                and world.raycast(body.position, body.position + (0, TILE), layers="ground")
            ):
                self.safe_place = body.position
            if body.position.y > self.terrain.get_height() + 2 * TILE or self.hero.crushed:
                body.position, body.velocity = self.safe_place, (0, 0)
            self.steer(0 if self.won else max(-1, min(sum(WALK.get(key, 0) for key in self.held), 1)))
            self.pressed.clear()

    def steer(self, direction: int) -> None:
        world, body, jump = self.world, self.hero.body, bool(self.pressed & JUMP)
        self.facing = direction or self.facing
        if self.grip is None:
            self.walk(direction, jump)
            if world.time > self.let_go_at + 0.5 and (near := world.nearest(body.position, 16, layers="rope")):
                self.grip = world.add_joint(Hinge(near.body, body, near.point, anchor_b=body.position))
        elif jump:
            world.remove(self.grip)
            self.grip, self.let_go_at = None, world.time
            body.velocity -= (0, 0.8 * TAKE_OFF)
        else:
            body.apply_force((direction * PUMP, 0))

    def walk(self, direction: int, jump: bool) -> None:
        hero, body, ground = self.hero, self.hero.body, self.hero.ground
        hero.size = CROUCHING if self.held & DROP or not hero.fits(STANDING) else STANDING
        hero.acceleration = GRIP_ON_ICE if ground and ground.layer == "ice" else GRIP
        hero.air_control = 0 if self.world.time < self.hurt_at + 0.4 else 0.5
        if body.contacts.between(body, "pool"):
            body.apply_force((0, 0.5 * body.mass * self.world.gravity.y * bool(self.held & DROP)))  # it dives
            if jump and body.velocity.y > -TAKE_OFF / 2:
                body.velocity = body.velocity.x, -TAKE_OFF
        speed = SPEED if hero.size == STANDING else SPEED / 2
        hero.control(direction * speed, jump=jump * TAKE_OFF, drop=bool(self.pressed & DROP))

    def draw(self, surface: pygame.Surface) -> None:
        view = self.view
        view.size = surface.get_size()
        view.follow(self.hero.body, (80, 110))
        view.center = round(view.center.x), round(view.center.y)

        surface.blit(sky(surface.get_size(), (112, 176, 232), (222, 238, 244)), (0, 0))
        hills(surface, (178, 208, 226), view.size.y - 330, 55, view.center.x / 6)
        hills(surface, (142, 190, 188), view.size.y - 215, 40, view.center.x / 3 + 500)
        surface.blit(self.terrain, view.to_screen((0, 0)))
        pictures = {"coin": art.coin(), "flag": art.flag(), "crate": art.crate(), "urchin": art.urchin()}
        pictures["player"] = art.hero(self.facing, round(self.hero.size.y))
        shapes = [shape for body in self.world.bodies for shape in body.shapes]
        for shape in sorted(shapes, key=lambda shape: shape.layer == "pool"):  # water goes over what is in it
            if shape.layer in pictures:
                blit(surface, pictures[shape.layer], shape.body, view)
            elif shape.layer in art.SHEETS and isinstance(box := shape.geometry, Box):
                blit(surface, art.sheet(shape.layer, round(box.width), round(box.height)), shape.body, view)
            elif shape.layer != "ground" and isinstance(box := shape.geometry, Box):
                image = timber(round(box.width), round(box.height))
                if box.center == (0, 0):
                    blit(surface, image, shape.body, view)
                else:
                    surface.blit(image, image.get_rect(center=view.to_screen(box.center)))

        score = f"{self.coins} of {len(self.layers['coin'])}"
        keys = ("arrows", "walk, swing"), ("down", "crouch, drop, dive"), ("Space", "jump, let go"), ("R", "restart")
        table(surface, [("coins", score), *keys], topright=(view.size.x - 10, 10))
        if self.won:
            banner(surface, "You made it!", f"{score} coins. Press R to play again.")
