"""Finalizers, Ctrl-C, errors and a lack of memory never leave a world half changed."""

import gc
import signal
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
from helpers import floor, future, run, run_python

import physics
from physics import Box, Circle, SimulationError, Weld, World


class Crate:
    """It removes its body when the collector finds it."""

    def __init__(self, world, x, removed):
        self.body, self.removed, self.me = world.add_body(Box(1, 1), (x, 0.5)), removed, self

    def __del__(self):
        self.body.world.remove(self.body)
        self.removed.append(self.body.id)


CALLS = {
    "clear": World.clear,
    "remove": lambda world: world.remove(*world.bodies[::2]),
    "ignore": lambda world: world.ignore("default", "default"),
    "add_joint": lambda world: world.add_joint(Weld(world.bodies[0], None, (0, 0))),
    "copy": World.copy,
    "bodies": lambda world: [body.contacts for body in world.bodies],
    "snapshot": lambda world: world.restore(world.snapshot()),
    "step": World.step,
    "layer": lambda world: setattr(world.bodies[0].shapes[0], "layer", "other"),
    "rays": lambda world: world.raycast_all((-5, 0.5), (50, 0.5)),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_finalizer_may_remove_its_body_whenever_it_runs(call):
    thresholds = gc.get_threshold()
    for allocations in range(1, 60, 1 if physics.COMPILED else 12):
        world, removed = World(), []
        floor(world)
        crates = [Crate(world, 0.99 * i, removed) for i in range(12)]
        world.step()
        gc.collect(0)
        del crates
        gc.set_threshold(allocations, 0)
        try:
            CALLS[call](world)
        finally:
            gc.set_threshold(*thresholds)
        gc.collect(1)
        assert gc.isenabled()
        if len(removed) == 12:
            assert len(world.bodies) <= 1
        assert future(world.copy(), 2) == future(world, 2)
    gc.collect()
    assert len(removed) == 12


class Shield:
    """It owns a body, and removes that when it is let go of."""

    def __init__(self, world):
        self.body = world.add_body(Circle(1), (5, 5))

    def __del__(self):
        self.body.world.remove(self.body)
        self.body.world.add_body(data="dropped")


@pytest.mark.parametrize("on_shape", [False, True])
def test_what_a_restore_lets_go_of_finds_the_world_whole(on_shape):
    world = World()
    ground = floor(world)
    snapshot = world.snapshot()
    (ground.shapes[0] if on_shape else ground).data = Shield(world)
    world.restore(snapshot)
    assert [body.data for body in world.bodies] == [None, "dropped"]


def test_a_finalizer_finds_a_removed_body_whole_and_never_runs_in_add_body():
    world, seen = World(), []

    class Hitbox:
        def __del__(self):
            seen.append((len(self.body.shapes), self.body.bounds, len(world.bodies)))

    body = world.add_body(Box(2, 2), data=Hitbox())
    body.data.body = body
    world.remove(body)
    del body
    world.add_body(Circle(1))
    gc.collect()
    assert seen == [(1, (-1, -1, 1, 1), 1)]


@pytest.mark.parametrize(("data", "saved"), [(object(), None), (["kept"], ["kept"])])
def test_what_has_been_removed_does_not_stop_a_save(data, saved, tmp_path):
    world = World()
    floor(world)
    player = world.add_body(Box(1, 1), (0, 0.5), data=data)
    player.shapes[0].data = data
    world.step()
    world.remove(player)
    world.save(tmp_path / "level.json")
    [ended] = physics.load(tmp_path / "level.json").step().ended
    assert (ended.b.id, ended.b.data, ended.shape_b.data) == (player.id, saved, saved)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it needs a limit on address space")
def test_a_world_that_ran_out_of_memory_refuses_to_go_on():
    code = """
import resource, physics
outcomes = set()
for spare in range(0, 60, 6):
    world = physics.World()
    for _ in range(1500):
        world.add_body(physics.Circle(0.1))
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (spare << 20), -1))
    try:
        world.step()
    except MemoryError:
        resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
    for call in (world.step, world.copy, world.clear, lambda: world.contacts):
        try:
            call()
        except RuntimeError as error:
            outcomes.add(str(error)[:14])
        else:
            outcomes.add("went on")
    assert world.bodies[0].position == (0, 0)
print(outcomes)
"""
    assert run_python(code) == "{'memory ran out'}"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer")
def test_ctrl_c_stops_a_long_advance_between_two_steps():
    world = World(allow_sleep=False)
    floor(world)
    for i in range(20):
        world.add_body(Box(1, 1), (i % 5, i // 5 + 0.6))
    twin = world.copy()
    handler = signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            world.advance(10_000, max_steps=None)
    finally:
        signal.signal(signal.SIGALRM, handler)
        signal.signal(signal.SIGINT, inherited)
    assert 0 < world.time < 10_000
    run(twin, world.time)
    assert future(world, 3) == future(twin, 3)


def blow_up(with_odd_data):
    world = World()
    world.add_body(Circle(1), (9.99e11, 0), velocity=(1e12, 0), data=(lambda: None) if with_odd_data else "rocket")
    world.step()


def test_a_process_pool_reports_the_real_error():
    with ProcessPoolExecutor(1) as pool:
        plain, odd = (pool.submit(blow_up, flag).exception() for flag in (False, True))
    assert (type(plain), plain.body.data, plain.events.hits) == (SimulationError, "rocket", ())
    assert (type(odd), odd.args) == (SimulationError, plain.args)
