"""`physics.load`, apart from files.py so that `import physics` need not import JSON."""

from os import PathLike

from physics.engine import World


def load(path: str | PathLike[str]) -> World:
    """Open a world that `World.save` wrote, or that was written by hand. It runs no code from the file.

    A fault in the file raises a ValueError that names the place.
    """
    from physics import files

    return files.load(path)
