"""Steps and calls against pymunk and pyb2d3."""

from pathlib import Path
from statistics import fmean, geometric_mean

from demos.scenes import SCENES
from demos.scenes.levels import level
from physics import World

from .games import GAMES
from .peers import COLORS, ENGINES, Runner
from .timing import pyramids, race

PILES = {
    "stack": 3000,
    "pyramid": 1200,
    "big_pyramid": 300,
    "100 rows": 100,
    "tumbler": 600,
    "ball_pit": 400,
    "net": 400,
}


def world_for(name: str) -> World:
    if name in GAMES:
        return GAMES[name]()
    return SCENES[name].build(allow_sleep=False)[0] if name in SCENES else pyramids(100)


def steps(charts: Path | None) -> None:
    means = table(dict.fromkeys(GAMES, 240)) | table(PILES)
    if charts:
        draw_chart(means, charts / "performance.png")


def levels() -> None:
    """A step's time is the least of three runs, so that a busy machine does not show as a slow step."""
    print("| levels | bodies | mean step, ms | ÷ pyb2d3 | ÷ pymunk | worst step, ms | ÷ pyb2d3's | ÷ pymunk's |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for scale, count in ((1, 20), (10, 5)):
        rows = [level_figures(level(seed, scale)) for seed in range(count)]
        for name, summary in (("geometric mean", geometric_mean), ("highest", max)):
            bodies, *figures = (summary(column) for column in zip(*rows, strict=True))
            print(f"| {count} at {scale}× the size: {name} | {bodies:.0f} |", *(f"{x:.2g} |" for x in figures))
    print()


def level_figures(world: World) -> list[float]:
    runs = [race([engine(world).step for engine in ENGINES.values()], 360, 1) for _ in range(3)]
    # The first step finds every pair and mechanism: it is part of loading the level.
    mine, pymunk, pyb2d3 = ([min(step) for step in zip(*each, strict=True)][1:] for each in zip(*runs, strict=True))
    figures = [float(len(world.bodies))]
    for summary in (fmean, max):
        figures += [1e3 * summary(mine), summary(mine) / summary(pyb2d3), summary(mine) / summary(pymunk)]
    return figures


def table(counts: dict[str, int]) -> dict[str, dict[str, float]]:
    print("| scene | bodies | physics, ms | worst step, ms | ÷ pyb2d3 | ÷ pymunk | pyb2d3's worst, ms |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    means = {}
    for name, count in counts.items():
        world = world_for(name)
        jobs = [engine(world).step for engine in ENGINES.values()]
        race(jobs, 10, 1)
        times = dict(zip(ENGINES, race(jobs, count), strict=True))
        mean = means[name] = {engine: fmean(each) for engine, each in times.items()}
        figures = f"{1e3 * mean['physics']:.3g} | {1e3 * max(times['physics']):.2g}"
        ratios = f"{mean['physics'] / mean['pyb2d3']:.2f} | {mean['physics'] / mean['pymunk']:.2f}"
        print(
            f"| {name} | {len(world.bodies):,} | {figures} | {ratios} | {1e3 * max(times['pyb2d3']):.2g} |", flush=True
        )
    overall = (geometric_mean(mean["physics"] / mean[peer] for mean in means.values()) for peer in ("pyb2d3", "pymunk"))
    print("| geometric mean | | | | {:.2f} | {:.2f} | |\n".format(*overall))
    return means


def calls() -> None:
    def jobs(runner: Runner, empty: Runner) -> dict[str, object]:
        bodies = runner.bodies[1:801]
        rays = [((i / 40 - 10, 50.0), (i / 32 - 12, -1.0)) for i in range(800)]
        places = ((1.5 * (i % 200), 1.5 * (i // 200)) for i in range(10**9))
        added: list[object] = []
        return {
            "add a box": lambda: added.extend([empty.add_box(next(places)) for _ in bodies]),
            "remove one": lambda: [empty.remove(added.pop()) for _ in bodies],
            "read a pose": lambda: [(body.position, body.angle) for body in bodies],
            "set a velocity": lambda: [runner.set_velocity(body) for body in bodies],
            "cast a ray": lambda: [runner.ray(*ray) for ray in rays],
        }

    runners = [engine(pyramids(40)) for engine in ENGINES.values()]
    race([runner.step for runner in runners], 5, 1)
    tables = [jobs(runner, engine(World())) for runner, engine in zip(runners, ENGINES.values(), strict=True)]
    print(f"| call, µs | {' | '.join(ENGINES)} |\n|---|--:|--:|--:|")
    for name in tables[0]:
        times = race([job for table in tables if callable(job := table[name])], 10, 10)
        print(f"| {name} |", " | ".join(f"{min(each) / 800 * 1e6:.2f}" for each in times), "|")
    print()


def draw_chart(means: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3.6), layout="constrained")
    axes = figure.subplots()
    for i, (engine, color) in enumerate(COLORS.items()):
        heights = [mean[engine] / mean["pyb2d3"] for mean in means.values()]
        bars = axes.bar(
            [place + 0.28 * (i - 1) for place in range(len(means))], heights, 0.27, label=engine, color=color
        )
        axes.bar_label(bars, fmt="%.2f" if engine != "pyb2d3" else "", fontsize=7)
    axes.set_xticks(range(len(means)), list(means))
    axes.set_ylabel("step time ÷ pyb2d3's (less is faster)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    figure.savefig(path, dpi=110)
