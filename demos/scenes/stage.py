"""Scene: a named world to look at, test or time. Scenes do not use pygame."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from physics import Body, Box, Events, Vec2, World


@dataclass
class Cue:
    """What a scene's script is told after each frame, and what it can ask to have shown."""

    events: Events
    steer: int = 0  # -1, 0 or 1, from the arrow keys
    jump: bool = False  # whether the up arrow is held
    stroke: tuple[Vec2, Vec2] | None = None  # a drag of the mouse that began on nothing
    is_stroke_done: bool = False
    lines: list[tuple[Vec2, Vec2]] = field(default_factory=list)
    follow: Body | None = None


Script: TypeAlias = Callable[[Cue], None]
Builder: TypeAlias = Callable[[World], Script | None]


@dataclass(frozen=True)
class Scene:
    builder: Builder
    center: tuple[float, float]
    height: float  # of what the viewer shows at first, m

    @property
    def caption(self) -> str:
        return self.builder.__doc__ or ""

    @property
    def group(self) -> str:
        """The name of its file."""
        return self.builder.__module__.rpartition(".")[2]

    def build(self, **settings: Any) -> tuple[World, Script]:
        world = World(**settings)
        return world, self.builder(world) or (lambda cue: None)


SCENES: dict[str, Scene] = {}


def scene(center: tuple[float, float] = (0, 7), height: float = 20) -> Callable[[Builder], Builder]:
    """Make the function a scene of its name. It fills a world, and may return a script."""

    def register(builder: Builder) -> Builder:
        SCENES[builder.__name__] = Scene(builder, center, height)
        return builder

    return register


def floor(world: World, width: float = 100, friction: float = 0.6) -> Body:
    return world.add_body(Box(width, 20), (0, -10), kind="static", friction=friction)
