"""The build backend: setuptools', which also asks for Zig if the system has no working compiler."""

from typing import Any

from setuptools.build_meta import *  # noqa: F403

from compilers import ZIG, can_build


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:  # type: ignore[no-redef]
    return [] if can_build() else [ZIG]


get_requires_for_build_editable = get_requires_for_build_wheel
