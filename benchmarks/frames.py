"""Drawing against plain pygame, and a whole frame against the 16.7 ms that 60 frames a second allow."""

import math
from statistics import fmean, median
from typing import Any

from demos.scenes import SCENES
from physics import Box, Circle, World

from .timing import race, warmed


def sprites(side: int, images: int) -> list[float]:
    """`blit`, `BodySprite` and `draw` ÷ a loop that rotates each image without smoothing, after a second of play."""
    import pygame

    from physics.pygame import BodySprite, blit, draw

    surface, world, group = pygame.Surface((1120, 700)), World((0, 0), units_per_meter=32), pygame.sprite.Group[Any]()
    pictures = [pygame.Surface((side, side), pygame.SRCALPHA) for _ in range(images)]
    for i, picture in enumerate(pictures):
        pygame.draw.rect(picture, (255, 200, i % 256), picture.get_rect(), border_radius=side // 4)
    twins = [picture.copy() for picture in pictures]  # so that neither way fills the cache for the other
    world.ignore("default", "default")
    for i in range(1000):
        geometry, place = Box(side, side) if i % 2 else Circle(side / 2), (15 + i % 40 * 27, 15 + i // 40 * 27)
        body = world.add_body(geometry, place, angle=i, angular_velocity=1 + i % 31 / 10, data=pictures[i % images])
        BodySprite(body, twins[i % images], group)

    def by_hand() -> None:
        for body in world.bodies:
            turned = pygame.transform.rotate(body.data, -math.degrees(body.angle))
            surface.blit(turned, turned.get_rect(center=body.position))

    def by_sprites() -> None:
        group.update()
        group.draw(surface)

    ways = [lambda: [blit(surface, body.data, body) for body in world.bodies], by_sprites, lambda: draw(surface, world)]
    _, plain, *others = (median(times[60:]) for times in race([world.step, by_hand, *ways], 90, 90))
    return [time / plain for time in others]


def tracing() -> float:
    """`outline` of a hilly terrain with craters ÷ that of `pygame.mask`."""
    import pygame

    from physics.pygame import outline

    land = pygame.Surface((1200, 600), pygame.SRCALPHA)
    ridge = [(x, 250 + 80 * math.sin(x / 90) + 25 * math.sin(x / 23)) for x in range(1201)]
    pygame.draw.polygon(land, "sienna", [*ridge, (1200, 600), (0, 600)])
    for x, y in ridge[50::140]:
        pygame.draw.circle(land, (0, 0, 0, 0), (x, y), 35)
    ours, theirs = race([lambda: outline(land), lambda: pygame.mask.from_surface(land).outline()], 20)
    return median(ours) / median(theirs)


def frames() -> None:
    import pygame

    from physics.pygame import View, draw

    print("| 1,000 turning bodies ÷ a plain loop | `blit` | `BodySprite` | `draw` |\n|---|--:|--:|--:|")
    for side, images in ((16, 1), (48, 10), (32, 1000)):
        print(f"| {side} pixels, {images:,} different |", " | ".join(f"{x:.2f}" for x in sprites(side, images)), "|")
    print(f"\n`outline` of a 1200 × 600 terrain ÷ `pygame.mask`'s: {tracing():.1f}\n")
    print("| scene | bodies | step and draw, ms | worst, ms |\n|---|--:|--:|--:|")
    surface = pygame.Surface((1120, 700))
    for name in ("tumbler", "ball_pit"):
        scene = SCENES[name]
        world = warmed(scene.build(allow_sleep=False)[0], 60)
        view = View(surface.get_size(), center=scene.center, scale=700 / scene.height, y_up=True)

        def frame(world: World = world, view: View = view) -> None:
            world.advance(1 / 60)
            surface.fill("black")
            draw(surface, world, view)

        [times] = race([frame], 300)
        print(f"| {name} | {len(world.bodies):,} | {1e3 * fmean(times):.1f} | {1e3 * max(times):.1f} |")
    print()
