"""All that a step runs. This file picks the compiled or the interpreted engine; other code imports it from here."""

import os
import warnings
from importlib import import_module
from typing import TYPE_CHECKING

from physics.engine.sources import fingerprint, has_sources


def _compiled_is_usable() -> bool:
    if os.environ.get("PHYSICS_INTERPRETED", "0") not in ("", "0"):
        return False
    package = os.path.dirname(os.path.dirname(__file__))
    try:
        built_from = import_module("physics.engine._compiled").FINGERPRINT
    except ImportError as error:
        problem = f"has no compiled engine ({error})"
    else:
        # A frozen game ships no source to compare with.
        if not has_sources(package) or built_from == fingerprint(package):
            return True
        problem = "has a compiled engine that is older than its source"
    from physics._build.remedy import remedy

    warnings.warn(
        f"physics {problem}, so it runs interpreted: the same results, but about 400 times more slowly. "
        f"For full speed run: {remedy(package)}\n"
        "(On PyPI, physics is another project.) PHYSICS_INTERPRETED=1 silences this warning.",
        RuntimeWarning,
        stacklevel=2,
    )
    return False


COMPILED = _compiled_is_usable()
"""True when the compiled engine is in use."""

if TYPE_CHECKING or not COMPILED:
    from physics.engine.exports import *  # noqa: F403
else:
    from physics.engine._compiled import *  # noqa: F403
