"""Evolution finds any fault that pays. So creatures are bred for what the laws forbid, and must not get far.

GENERATIONS=300 searches for longer.
"""

import os
from itertools import pairwise
from random import Random

import pytest
from random_scenes import Scene
from test_laws import stray_of_center

from physics import Motor

pytestmark = pytest.mark.slow


def limp(seed, genes, **keywords):
    scene = Scene(seed, sizes=(1, 1), dt=1 / 60)
    scene.add_floor(friction=0.8)
    return scene, scene.add_creature(genes, seed % 2, density=20, **keywords)


def height_gained(seed, genes):
    """The most energy that a limp creature ever has over its start, as metres of height.

    A little of its sharpest rise is added, which gives the search a slope to climb.
    """
    scene, limbs = limp(seed, genes)
    start = scene.energy(limbs)
    energies = scene.watch(3, lambda: scene.energy(limbs))
    gain = max(energies) - start + 1e-3 * max(b - a for a, b in pairwise(energies))
    return gain / (scene.g * sum(limb.mass for limb in limbs))


def distance_crawled(seed, genes):
    """In m, from 8 to 12 s. The air has by then taken all that it had."""
    scene, limbs = limp(seed, genes, damping=1, angular_damping=1)
    scene.watch(8, list)
    start = scene.center_of_mass(limbs).x
    scene.watch(4, list)
    return abs(scene.center_of_mass(limbs).x - start)


def distance_swum(seed, genes):
    """In m, in empty space, with motors that drive its limbs into each other."""
    scene = Scene(seed, sizes=(1, 1), gravity=False, dt=1 / 60)
    speeds = iter(40 * gene[5] - 20 for gene in genes)
    limbs = scene.add_creature(genes, seed % 2, lambda: Motor(next(speeds), 200 * scene.meter**2), density=20)
    return stray_of_center(scene, limbs, 2)


def best_of_evolution(fitness, seed, generations):
    """Each generation is four mutants of the best so far."""
    chance = Random(seed)

    def mutant(genes):
        genes = [
            [min(abs(chance.gauss(x, 0.2)), 0.999) if chance.random() < 0.2 else x for x in limb] for limb in genes
        ]
        if chance.random() < 0.2:
            return genes[:-1] if len(genes) > chance.randint(3, 8) else [*genes, [chance.random() for _ in range(6)]]
        return genes

    best = -1, [[chance.random() for _ in range(6)] for _ in range(5)]
    for _ in range(generations):
        best = max(best, *((fitness(seed, genes), genes) for genes in [mutant(best[1]) for _ in range(4)]))
    return best


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("fitness", "limit"), [(height_gained, 0.05), (distance_crawled, 0.1), (distance_swum, 1e-3)])
def test_evolution_finds_no_cheat(fitness, limit, seed):
    score, genes = best_of_evolution(fitness, seed, int(os.environ.get("GENERATIONS", "20")))
    assert score < limit, genes
