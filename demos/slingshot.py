"""A slingshot game: pull back, let go, and knock the gremlins out of their towers. It is in metres, with y up."""

from dataclasses import dataclass

import pygame

from physics import Body, Box, Snapshot, Vec2, World
from physics.pygame import View, blit, outline

from . import slingshot_art as art
from .art import disc, stroke, timber
from .loop import SIZE
from .text import banner, table

PIXEL = 1 / 40  # m, in the pictures
SLING = Vec2(-10, 2.6)
LONGEST_PULL, POWER, SHOTS = 2.2, 10.0, 5  # m; m/s for each metre of pull
STRENGTH = {"wood": 6.0, "glass": 3.5, "gremlin": 3.0}  # the speed of impact that breaks it, m/s
POINTS = {"wood": 50, "glass": 100, "gremlin": 1000}
COLORS = {"wood": (214, 160, 98), "glass": (168, 222, 238)}


@dataclass(frozen=True)
class Turn:
    """What undo goes back to."""

    snapshot: Snapshot
    score: int


class Slingshot:
    def __init__(self) -> None:
        self.world, self.view = World(), View(SIZE, center=(0, 6.75), scale=1 / PIXEL, y_up=True)
        self.turns: list[Turn] = []
        self.pull: Vec2 | None = None
        self.score = 0
        self.world.add_body(Box(200, 10), (0, -5), kind="static", friction=1, layer="ground")
        self.add_tower(4, ["wood", "glass"])
        self.add_tower(9, ["glass", "wood", "glass"])

    def add_sprite(self, image: pygame.Surface, position: Vec2, layer: str, density: float) -> Body:
        geometry = outline(image, scale=PIXEL, y_up=True)
        return self.world.add_body(geometry, position, density=density, angular_damping=0.5, layer=layer, data=image)

    def add_beam(self, width: float, height: float, position: Vec2, material: str, layer: str = "") -> Body:
        image = timber(round(width / PIXEL), round(height / PIXEL), COLORS[material])
        return self.world.add_body(Box(width, height), position, density=2, layer=layer or material, data=image)

    def add_tower(self, x: float, storeys: list[str]) -> None:
        for level, material in enumerate(storeys):
            base = Vec2(x, 2.3 * level)
            for side in (-1.1, 1.1):
                self.add_beam(0.3, 2, base + (side, 1), material)
            self.add_beam(3, 0.3, base + (0, 2.15), "wood")
        for level in (len(storeys) - 2, len(storeys)):
            self.add_sprite(art.gremlin(), Vec2(x, 2.3 * level + 0.56), "gremlin", 1)

    @property
    def gremlins(self) -> int:
        return sum(body.shapes[0].layer == "gremlin" for body in self.world.bodies)

    def handle(self, event: pygame.event.Event) -> None:
        pressed = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if (pressed and len(self.turns) < SHOTS and self.gremlins) or (event.type == pygame.MOUSEMOTION and self.pull):
            pull = self.view.to_world(event.pos) - SLING
            self.pull = pull.normalized() * min(pull.length(), LONGEST_PULL)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT and self.pull:
            if self.pull.length() > 0.3:
                self.turns.append(Turn(self.world.snapshot(), self.score))
                star = self.add_sprite(art.star(), SLING + self.pull, "star", 12)
                star.velocity, star.angular_velocity = -POWER * self.pull, -8
            self.pull = None
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_u, pygame.K_r) and self.turns:
            back_to = len(self.turns) - 1 if event.key == pygame.K_u else 0
            self.world.restore(self.turns[back_to].snapshot)
            self.score = self.turns[back_to].score
            del self.turns[back_to:]

    def update(self, elapsed: float) -> None:
        for hit in self.world.advance(elapsed).hits:
            for shape in (hit.shape_a, hit.shape_b):
                if shape.alive and shape.layer in STRENGTH and hit.speed > STRENGTH[shape.layer]:
                    self.shatter(shape.body)

    def shatter(self, body: Body) -> None:
        self.world.remove(body)
        geometry, material = body.shapes[0].geometry, body.shapes[0].layer
        self.score += POINTS[material]
        if isinstance(geometry, Box):
            step = Vec2(geometry.width / 3, 0) if geometry.width > geometry.height else Vec2(0, geometry.height / 3)
            for i in (-1, 0, 1):
                size = step.x or geometry.width, step.y or geometry.height
                shard = self.add_beam(0.9 * size[0], 0.9 * size[1], body.to_world(step * i), material, "shard")
                shard.angle, shard.velocity, shard.angular_velocity = body.angle, body.velocity, 3 * i

    def preview(self, pull: Vec2) -> list[Vec2]:
        """The star's path, as far as the first thing in its way."""
        path = [SLING + pull]
        for i in range(1, 40):
            time = 0.06 * i
            point = SLING + pull - POWER * pull * time + self.world.gravity * time**2 / 2
            if self.world.raycast(path[-1], point, radius=0.3):
                break
            path.append(point)
        return path

    def draw(self, surface: pygame.Surface) -> None:
        view = self.view
        view.size = surface.get_size()
        view.scale = min(view.size.x / SIZE[0], view.size.y / SIZE[1]) / PIXEL
        art.backdrop(surface, view.to_screen((0, 0)).y)
        pouch = view.to_screen(SLING + (self.pull or (0, 0)))
        for side in (-0.45, 0.45):
            tip = view.to_screen(SLING + (side, 0.1))
            stroke(surface, view.to_screen(SLING - (0, 1.2)), tip, (128, 84, 60), 0.2 * view.scale)
            stroke(surface, tip, pouch, (60, 40, 52), 3)
        stroke(
            surface, view.to_screen((SLING.x, 0)), view.to_screen(SLING - (0, 1.1)), (128, 84, 60), 0.26 * view.scale
        )
        if self.pull:
            for point in self.preview(self.pull)[1:]:
                disc(surface, view.to_screen(point), 2.5, (255, 244, 220))
        if len(self.turns) < SHOTS:
            surface.blit(art.star(), art.star().get_rect(center=pouch))
        for body in self.world.bodies:
            if body.data:
                blit(surface, body.data, body, view, scale=PIXEL)

        status = ("score", str(self.score)), ("stars", str(SHOTS - len(self.turns)))
        table(surface, [*status, ("drag", "aim and shoot"), ("U  R", "undo, restart")], topleft=(10, 10))
        if not self.gremlins:
            banner(surface, "All clear!", f"{self.score} points. Press R to play again.")
        elif len(self.turns) == SHOTS and all(body.velocity.length() < 0.5 for body in self.world.bodies):
            banner(surface, "Out of stars", "Press U to take that one back.")
