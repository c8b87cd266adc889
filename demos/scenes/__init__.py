"""Every scene, by name. Box2D-Lite's nine come first."""

from . import classic, contacts, crowds, destruction, fields, machines  # noqa: F401
from .classic import launch_bomb
from .stage import SCENES, Cue, Scene, Script

__all__ = ["SCENES", "Cue", "Scene", "Script", "launch_bomb"]
