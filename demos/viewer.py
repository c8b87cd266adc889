"""The viewer: a scene or a saved world, to watch and to poke."""

import random
from pathlib import Path

import pygame

import physics
from physics import Body, Drag, Events, LiteSolver, SoftSolver, Vec2
from physics.pygame import View, draw

from .files import open_file
from .loop import SIZE
from .scenes import SCENES, Cue, Script, launch_bomb
from .text import ACCENT, FAINT, NIGHT, flow, shade, write

HELP = (
    ("1-9  [  ]", "choose a scene"),
    ("Space", "launch the bomb"),
    ("S", "switch solver"),
    ("A  P  W", "LiteSolver's switches"),
    ("Enter  .", "pause, single step"),
    ("R", "restart"),
    ("C  N", "contact points, normals"),
    ("left drag", "pull a body"),
    ("right drag", "pan"),
    ("wheel  F", "zoom, fit"),
    ("H  Esc", "hide this, quit"),
)
SWITCHES = {pygame.K_a: "accumulate_impulses", pygame.K_p: "position_correction", pygame.K_w: "warm_starting"}
STEERING = {pygame.K_LEFT: -1, pygame.K_RIGHT: 1}


class Viewer:
    script: Script

    def __init__(self, name: str) -> None:
        self.view = View(SIZE, y_up=True)
        self.chance, self.lite = random.Random(), LiteSolver()
        self.paused = self.contacts = self.normals = False
        self.help, self.held = True, set[int]()
        self.open(name, None)

    def open(self, name: str, solver: SoftSolver | LiteSolver | None, keep_view: bool = False) -> None:
        scene = SCENES.get(name)
        self.world, self.script = scene.build() if scene else (open_file(name), lambda cue: None)
        self.world.solver = solver or self.world.solver
        self.name, self.caption = name, scene.caption if scene else "From a file."
        self.bomb: Body | None = None
        self.drag: Drag | None = None
        self.stroke: tuple[Vec2, Vec2] | None = None
        self.is_stroke_done = False
        self.cue, self.step_time = Cue(self.world.step(0)), 0.0
        if not keep_view:
            self.view.y_up = self.world.gravity.y <= 0
            if scene:
                self.view.center, self.view.scale = scene.center, self.view.size.y / scene.height
            else:
                self.view.fit(self.world, 70)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self.held.add(event.key)
            self.press(event.key)
        elif event.type == pygame.KEYUP:
            self.held.discard(event.key)
        elif event.type == pygame.MOUSEWHEEL:
            self.view.zoom(1.15**event.y, pygame.mouse.get_pos())
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.grab(self.view.to_world(event.pos))
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self.let_go()
            self.extend_stroke(self.view.to_world(event.pos))
            self.is_stroke_done = True
        elif event.type == pygame.MOUSEMOTION:
            self.extend_stroke(self.view.to_world(event.pos))
            if event.buttons[1] or event.buttons[2]:
                self.view.pan(event.rel)
            if self.drag and self.drag.alive:
                self.drag.target = self.view.to_world(event.pos)

    def press(self, key: int) -> None:
        names, world = list(SCENES), self.world
        if pygame.K_1 <= key <= pygame.K_9:
            self.open(names[key - pygame.K_1], world.solver)
        elif key in (pygame.K_LEFTBRACKET, pygame.K_RIGHTBRACKET):
            index = names.index(self.name) if self.name in names else -1
            self.open(names[(index + (1 if key == pygame.K_RIGHTBRACKET else -1)) % len(names)], world.solver)
        elif key == pygame.K_r:
            self.open(self.name, world.solver, keep_view=True)
        elif key == pygame.K_SPACE:
            self.bomb = launch_bomb(world, self.bomb, self.chance)
        elif key == pygame.K_s:
            world.solver = self.lite if isinstance(world.solver, SoftSolver) else SoftSolver()
        elif key in SWITCHES:
            settings = {name: getattr(self.lite, name) ^ (name == SWITCHES[key]) for name in SWITCHES.values()}
            world.solver = self.lite = LiteSolver(**settings)
        elif key == pygame.K_PERIOD:
            self.paused = True
            self.after(world.step())
        elif key == pygame.K_f:
            self.view.fit(world)
        self.paused ^= key == pygame.K_RETURN
        self.contacts ^= key == pygame.K_c
        self.normals ^= key == pygame.K_n
        self.help ^= key == pygame.K_h

    def grab(self, point: Vec2) -> None:
        self.let_go()
        for body in self.world.query(physics.Circle(3 / self.view.scale), point):
            if body.kind == "dynamic":
                strength = 1000 * body.mass * self.world.units_per_meter
                self.drag = self.world.add_joint(Drag(body, point, max_force=strength))
                return
        self.stroke = point, point
        self.is_stroke_done = False

    def extend_stroke(self, point: Vec2) -> None:
        if self.stroke and not self.is_stroke_done:
            self.stroke = self.stroke[0], point

    def let_go(self) -> None:
        if self.drag:
            self.world.remove(self.drag)
            self.drag = None

    def update(self, elapsed: float) -> None:
        if not self.paused:
            # Enough steps to keep real time down to 4 frames a second, unless the steps are themselves the trouble.
            self.after(self.world.advance(elapsed, max_steps=15 if self.step_time < self.world.dt else 1))

    def after(self, events: Events) -> None:
        steer = sum(STEERING.get(key, 0) for key in self.held)
        self.cue = Cue(events, steer, pygame.K_UP in self.held, self.stroke, self.is_stroke_done)
        self.script(self.cue)
        if self.is_stroke_done:
            self.stroke = None
        self.step_time += 0.1 * (sum(self.world.profile.values()) - self.step_time)
        if self.cue.follow:
            self.view.follow(self.cue.follow, (60, 90))

    def draw(self, surface: pygame.Surface) -> None:
        keys = flow(HELP if self.help else [("H", "help")], surface.get_width())
        width, height = surface.get_width(), max(surface.get_height() - keys.get_height(), 1)  # the scene is above them
        self.view.zoom(height / self.view.size.y)
        self.view.size = width, height
        surface.fill(NIGHT)
        draw(surface, self.world, self.view, contacts=self.contacts, normals=self.normals)
        for start, end in self.cue.lines:
            pygame.draw.aaline(surface, (190, 160, 100), self.view.to_screen(start), self.view.to_screen(end))

        shade(surface, pygame.Rect(0, 0, width, 40), 0)
        title = write(surface, Path(self.name).name, 30, ACCENT, midleft=(14, 21))
        write(surface, self.caption, midleft=(title.right + 14, 22))
        shade(surface, pygame.Rect(0, height - 30, width, 30), 0)
        write(surface, self.solver_status(), 20, FAINT, midleft=(14, height - 14))
        engine = "" if physics.COMPILED else " (interpreted)"
        status = "paused" if self.paused else f"step {1000 * self.step_time:.2f} ms{engine}"
        write(surface, f"{len(self.world.bodies)} bodies     {status}", 20, FAINT, midright=(width - 14, height - 14))
        surface.blit(keys, (0, height))

    def solver_status(self) -> str:
        solver = self.world.solver
        if isinstance(solver, SoftSolver):
            return f"SoftSolver, {solver.substeps} substeps"
        switches = (
            f"{name.replace('_', ' ')} {'on' if getattr(solver, name) else 'OFF'}" for name in SWITCHES.values()
        )
        return "LiteSolver: " + ", ".join(switches)
