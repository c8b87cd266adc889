import os

import pytest
from hypothesis import HealthCheck, settings

import physics

os.environ["SDL_VIDEODRIVER"] = "dummy"

shared = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=100 if physics.COMPILED else 20, **shared)
settings.register_profile("long", max_examples=int(os.environ.get("EXAMPLES", "5000")), **shared)
settings.load_profile("quick")


def pytest_report_header():
    return f"engine: {'compiled' if physics.COMPILED else 'interpreted, so slow tests are skipped'}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not physics.COMPILED:
        pytest.skip("too slow for the interpreted engine")


@pytest.fixture(params=[physics.SoftSolver(), physics.LiteSolver()], ids=["soft", "lite"])
def solver(request):
    return request.param
