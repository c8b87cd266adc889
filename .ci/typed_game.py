"""A user's program, which `mypy --strict` checks against the installed wheel. No public name may be Any."""

from typing import assert_type

import physics
from physics import Body, Box, Character, Contacts, Hinge, Shape, Vec2, World
from physics.pygame import View

world = World()
crate = world.add_body(Box(1, 1))
assert_type(crate.position, Vec2)
assert_type(crate.shapes[0], Shape)
assert_type(crate.mass, float)
assert_type(world.add_joint(Hinge(crate, None, (0, 0))).angle, float)
assert_type(world.step().began, Contacts)
assert_type(physics.load("level.json").time, float)
assert_type(Character(world, (0, 0), (1, 2)).body, Body)
assert_type(View((800, 600)).to_world((0, 0)), Vec2)
world.add_body(Box(1, 1), mass="heavy")  # type: ignore[arg-type]
