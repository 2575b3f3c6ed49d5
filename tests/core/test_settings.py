import subprocess
import sys

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.core.settings import NeuralSettings
from engine.registry import METHODS


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"seed": -1}, "'seed' must be at least 0, but is -1"),
        ({"seed": 1.5}, "'seed' must be a whole number"),
        ({"seed": True}, "'seed' must be a whole number"),
        ({"threads": 1000}, "at most 256"),
        ({"variant": "best"}, "one of 'recommended', 'published'"),
        ({"sead": 1}, "Did you mean 'seed'"),
    ],
)
def test_a_bad_setting_is_refused_by_name(values, complaint):
    with pytest.raises(InputError, match=complaint):
        NeuralSettings.of(values)


def test_numpy_numbers_become_plain_ones():
    assert repr(NeuralSettings(seed=np.int64(3)).changed()) == "{'seed': 3}"


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_roles_and_settings_can_share_one_namespace(method):
    taken = {"model", "progress", "method", "files", "out", "example", "also"}
    roles, settings = set(method.roles_type.names()), set(method.settings_type.names())
    assert not roles & settings and not (roles | settings) & taken


def test_opening_the_pages_imports_no_heavy_library():
    script = (
        "import sys; from dashboard import navigation; navigation.preload();"
        "print(*{'torch', 'sklearn', 'numba'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == []
