"""The passes over the batches of contacts. They are built for each set of vector instructions."""

from __future__ import annotations

from physics.engine.native import (
    Floats,
    Side,
    new_side,
    prefetch_part,
    vectorized,
)
from physics.engine.solvers.batch import Batch
from physics.engine.solvers.lanes import gather, scatter
from physics.engine.tuning import (
    CACHED_BATCHES,
    LANES,
    MEASURE,
    RELAX,
    SOLVE,
    TOUCH,
)


@vectorized
def prepare_batch(batch: Batch, state: Floats, pushed: Floats) -> None:
    """Work out the masses, and add what the last step's impulses would do to `pushed`."""
    a: Side = new_side()
    b: Side = new_side()
    gather(a, state, batch.rows_a, 0, 0, batch.count)
    gather(b, state, batch.rows_b, 0, 0, batch.count)
    batch.prepare(a, b, 0, batch.count)
    first: int = 0
    while first < batch.count:
        end = first + batch.width
        gather(a, pushed, batch.rows_a, 0, first, end)
        gather(b, pushed, batch.rows_b, 0, first, end)
        batch.warm_start(a, b, first, end)
        scatter(a, pushed, batch.rows_a, first, end)
        scatter(b, pushed, batch.rows_b, first, end)
        first = end


@vectorized
def run_pass(kind: int, batches: list[Batch], state: Floats, rate: float, meter: float) -> None:
    """One pass over all contacts: gather their bodies' numbers, work on the lanes, and put the velocities back."""
    a: Side = new_side()
    b: Side = new_side()
    for i in range(len(batches)):
        batch = batches[i]
        # Ask for the next batch a quarter at a time. Its arrays for solving come first, then those for relaxing.
        upcoming = i + 1 if len(batches) > CACHED_BATCHES and batch.width > 1 else -1
        part: int = 8 * LANES * (9 if kind == RELAX else 7)
        first: int = 0
        passes: int = batch.passes
        while passes > 0:
            end = first + batch.width
            if kind == MEASURE or kind == RELAX:
                gather(a, state, batch.rows_a, 3, first, end)
                gather(b, state, batch.rows_b, 3, first, end)
                batch.measure_gaps(a, b, first, end)
            prefetch_part(batches, upcoming, 0, part)
            gather(a, state, batch.rows_a, 0, first, end)
            prefetch_part(batches, upcoming, 1, part)
            gather(b, state, batch.rows_b, 0, first, end)
            prefetch_part(batches, upcoming, 2, part)
            if kind == SOLVE:
                batch.solve(a, b, first, end, rate, meter)
            elif kind == RELAX:
                batch.relax(a, b, first, end, rate, TOUCH * meter)
            prefetch_part(batches, upcoming, 3, part)
            scatter(a, state, batch.rows_a, first, end)
            scatter(b, state, batch.rows_b, first, end)
            first = end
            if first == batch.count:
                first, passes = 0, passes - 1
        if kind == RELAX:
            batch.tally()
