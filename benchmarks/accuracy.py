"""Speed at equal accuracy: what each peer takes to hold joints and contacts as well as we do by default.

The method is the work-precision diagram of Erez, Tassa and Todorov (2015). Sleep is off.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

from demos.scenes.levels import level
from physics import Hinge, Motor, SoftSolver, World

from .peers import COLORS, Runner, ours, pyb2d3, pymunk
from .referee import Referee
from .timing import race

LEVELS = 10
FRAMES = 300
GOOD_GAP = 0.001  # m; nobody has to do better than these two
GOOD_OVERLAP = 0.005


class Result(NamedTuple):
    seconds: float  # for a frame
    gap: float  # m: the widest of any joint in any frame, or GOOD_GAP
    overlap: float  # m: the deepest, or GOOD_OVERLAP


def finer_physics(substeps: int, world: World) -> Runner:
    runner = ours(world)
    runner.space.solver = SoftSolver(substeps)
    return runner


def finer_pyb2d3(steps: int, substeps: int, world: World) -> Runner:
    """Its joints' stiffness cannot be set. So run it in slow motion, where they are as stiff as they can be."""
    slowing = steps * substeps / 4
    slow = world.copy()
    slow.gravity = world.gravity / slowing**2
    slow.set_state(world.state() / (1, 1, 1, slowing, slowing, slowing))
    for joint in slow.joints:
        if isinstance(joint, Hinge) and joint.motor and joint.motor.max_force:
            joint.motor = Motor(joint.motor.speed / slowing, joint.motor.max_force / slowing**2)
    runner = pyb2d3(slow)
    runner.space.restitution_threshold /= slowing
    runner.space.set_contact_tuning(30, 10, 3 / slowing)  # its defaults, but for the speed that undoes overlap
    runner.step = lambda: [runner.space.step(world.dt * slowing / steps, substeps) for _ in range(steps)]
    return runner


def finer_pymunk(steps: int, world: World) -> Runner:
    runner = pymunk(world)
    space = runner.space
    space.collision_slop = GOOD_GAP
    space.collision_bias = 0.8 ** (steps / world.dt)  # each step undoes a fifth of an error
    for constraint in space.constraints:
        constraint.error_bias = space.collision_bias
    runner.step = lambda: [space.step(world.dt / steps) for _ in range(steps)]
    return runner


# From the quickest to the finest. The first of each has its default amount of work.
SETTINGS: dict[str, list[Callable[[World], Runner]]] = {
    "physics": [partial(finer_physics, substeps) for substeps in (4, 8, 16)],
    "pyb2d3": [partial(finer_pyb2d3, *work) for work in ((1, 4), (1, 8), (2, 4), (2, 8), (4, 8), (4, 16), (8, 16))],
    "pymunk": [partial(finer_pymunk, steps) for steps in (1, 2, 4, 8, 16, 32)],
}


def measure(world: World) -> dict[str, list[Result]]:
    """Time every setting in turns, taking for each frame the least of three runs. Then judge each in one more."""
    makers = [make for each in SETTINGS.values() for make in each]
    runs = [race([make(world).step for make in makers], FRAMES, 1) for _ in range(3)]
    results = []
    for make, times in zip(makers, zip(*runs, strict=True), strict=True):
        runner = make(world)
        referee = Referee(world)
        for _ in range(FRAMES):
            runner.step()
            referee.judge([(*body.position, body.angle) for body in runner.bodies])
        seconds = fmean([min(frame) for frame in zip(*times, strict=True)][1:])
        results.append(Result(seconds, max(referee.gap, GOOD_GAP), max(referee.overlap, GOOD_OVERLAP)))
    return {engine: [results.pop(0) for _ in each] for engine, each in SETTINGS.items()}


def cost_to_match(target: Result, results: list[Result]) -> float:
    """Give the time of the quickest setting that is as good in both errors, or else the finest's, ÷ the target's."""
    good = [each.seconds for each in results if each.gap <= target.gap and each.overlap <= target.overlap]
    return min(good, default=results[-1].seconds) / target.seconds


def accuracy(charts: Path | None) -> None:
    worlds = [level(seed) for seed in range(LEVELS)]
    for world in worlds:
        world.allow_sleep = False
    levels = [measure(world) for world in worlds]
    means = {
        engine: [
            Result(*map(geometric_mean, zip(*(results[engine][i] for results in levels), strict=True)))
            for i in range(len(each))
        ]
        for engine, each in SETTINGS.items()
    }
    print("| engine | widest joint gap, mm | deepest overlap, mm | time to match us ÷ ours | least | most |")
    print("|---|--:|--:|--:|--:|--:|")
    for engine, (default, *_) in means.items():
        costs = [cost_to_match(results["physics"][0], results[engine]) for results in levels]
        figures = 1e3 * default.gap, 1e3 * default.overlap, geometric_mean(costs), min(costs), max(costs)
        print(f"| {engine} |", *(f"{figure:.1f} |" for figure in figures))
    print()
    if charts:
        draw_errors(means, charts / "accuracy.png")


def draw_errors(means: dict[str, list[Result]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, field, title in zip(
        figure.subplots(1, 2), ("gap", "overlap"), ("widest joint gap, mm", "deepest overlap, mm"), strict=True
    ):
        for engine, results in means.items():
            errors = [1e3 * getattr(each, field) for each in results]
            axes.loglog([1e3 * each.seconds for each in results], errors, "o-", color=COLORS[engine], label=engine)
        axes.set_xlabel("time for a frame, ms (lower left is better)")
        axes.set_ylabel(title)
        axes.spines[["top", "right"]].set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
        axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
