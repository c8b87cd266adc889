"""A whole frame, drawing included, against the 16.7 ms that 60 frames a second allow."""

from statistics import fmean

from demos.scenes import SCENES
from physics import World

from .timing import race, warmed


def frames() -> None:
    import pygame

    from physics.pygame import View, draw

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
