"""A platform game: cross the bridge and the gorge, gather coins, and climb to the flag."""

import math

import pygame

from physics import Box
from physics.pygame import View, blit

from . import platformer_art as art
from .art import hills, sky, stroke, timber
from .level import TILE, Level
from .loop import SIZE
from .player import control
from .text import banner, table

WALK = {pygame.K_LEFT: -1, pygame.K_a: -1, pygame.K_RIGHT: 1, pygame.K_d: 1}
JUMP = (pygame.K_SPACE, pygame.K_UP, pygame.K_w)
DROP = (pygame.K_DOWN, pygame.K_s)
EARLY_JUMP = 0.12  # s before landing that a press still counts


class Platformer:
    def __init__(self) -> None:
        self.level = Level()
        self.world, self.player = self.level.world, self.level.player
        self.view, self.terrain = View(SIZE), art.terrain(self.level.rows)
        self.held: set[int] = set()
        self.coins, self.won, self.facing, self.jump_until = 0, False, 1, -1.0
        self.safe_place = self.player.position

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self.held.add(event.key)
            if event.key in JUMP:
                self.jump_until = self.world.time + EARLY_JUMP
            elif event.key == pygame.K_r:
                Platformer.__init__(self)
        elif event.type == pygame.KEYUP:
            self.held.discard(event.key)

    def update(self, elapsed: float) -> None:
        world, player = self.world, self.player
        direction = 0 if self.won else max(-1, min(sum(WALK.get(key, 0) for key in self.held), 1))
        self.facing = direction or self.facing
        if control(player, direction, world.time <= self.jump_until):
            self.jump_until = -1.0
        world.ignore("player", "shelf", any(key in self.held for key in DROP))
        for ferry in self.level.ferries:
            goal = ferry.left + (ferry.right - ferry.left) * (1 - math.cos(0.9 * world.time)) / 2
            ferry.body.velocity = 6 * (goal - ferry.body.position.x), 0

        events = world.advance(elapsed)
        for contact in events.began.between("player", "coin"):
            self.coins += contact.b.alive
            world.remove(contact.b)
        self.won = self.won or bool(events.began.between("player", "flag"))

        if player.ground and player.ground.shape_b.layer == "ground" and abs(player.ground.normal.x) < 0.01:
            self.safe_place = player.position
        if player.position.y > self.terrain.get_height() + 2 * TILE:
            player.position, player.velocity = self.safe_place, (0, 0)

    def draw(self, surface: pygame.Surface) -> None:
        view = self.view
        view.size = surface.get_size()
        view.follow(self.player, (80, 110))
        half, (width, height) = view.size / 2, self.terrain.get_size()
        view.center = round(min(max(view.center.x, half.x), width - half.x)), round(min(view.center.y, height - half.y))

        surface.blit(sky(surface.get_size(), (112, 176, 232), (222, 238, 244)), (0, 0))
        hills(surface, (178, 208, 226), view.size.y - 330, 55, view.center.x / 6)
        hills(surface, (142, 190, 188), view.size.y - 215, 40, view.center.x / 3 + 500)
        surface.blit(self.terrain, view.to_screen((0, 0)))
        for joint in self.world.joints:
            ends = [view.to_screen(body.draw_position if body else joint.anchor_b) for body in (joint.a, joint.b)]
            stroke(surface, ends[0], ends[1], (92, 62, 48), 3)
        pictures = {"coin": art.coin(), "flag": art.flag(), "crate": art.crate(), "player": art.hero(self.facing)}
        for body in self.world.bodies:
            shape = body.shapes[0]
            if shape.layer in pictures:
                blit(surface, pictures[shape.layer], body, view)
            elif shape.layer != "ground" and isinstance(shape.geometry, Box):
                blit(surface, timber(round(shape.geometry.width), round(shape.geometry.height)), body, view)

        total = sum(row.count("o") for row in self.level.rows)
        keys = ("arrows", "walk, drop"), ("Space", "jump"), ("R", "restart")
        table(surface, [("coins", f"{self.coins} of {total}"), *keys], topright=(view.size.x - 10, 10))
        if self.won:
            banner(surface, "You made it!", f"{self.coins} of {total} coins. Press R to play again.")
