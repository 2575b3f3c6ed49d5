"""The rules that every estimator keeps."""

import random

import numpy as np
import pandas as pd
import pytest
import torch

import engine
from engine.core import storage
from engine.core.errors import NotFittedError
from tests.contract import all_cases

pytestmark = pytest.mark.parametrize(
    "case", all_cases(), ids=lambda case: case.name, scope="module"
)


def assert_same(first, second, **tolerance):
    exactly = tolerance or {"check_exact": True}
    pd.testing.assert_frame_equal(pd.DataFrame(first), pd.DataFrame(second), **exactly)


def global_randomness():
    return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002


@pytest.fixture(scope="module")
def steps():
    return {}


@pytest.fixture(scope="module")
def model(case, steps):
    steps[case.name] = []
    return case.fitted(lambda *step: steps[case.name].append(step))


def test_the_same_seed_gives_the_same_result_whatever_the_global_state(case, model):
    random.seed(1), np.random.seed(1), torch.manual_seed(1)  # noqa: NPY002
    before = global_randomness()
    assert_same(case.answer(case.fitted(), case.data()), case.answer(model, case.data()))
    assert global_randomness() == before


def test_saving_and_loading_change_nothing(case, model, tmp_path):
    model.save(tmp_path / "model.safetensors")
    loaded = engine.load(tmp_path / "model.safetensors")
    assert type(loaded) is type(model) and loaded.settings == model.settings
    assert_same(case.answer(loaded, case.data()), case.answer(model, case.data()))
    assert loaded.state().keys() == model.state().keys()


def test_progress_climbs_from_nothing_to_done_in_named_steps(case, model, steps):
    fractions, messages = zip(*steps[case.name], strict=True)
    assert (fractions[0], fractions[-1]) == (0, 1) and list(fractions) == sorted(fractions)
    assert len(set(fractions)) > 2 and all(isinstance(m, str) and m for m in messages)


def test_a_cancelled_fit_stops_at_once_and_keeps_the_earlier_fit(case, model):
    before, calls = case.answer(model, case.data()), []

    def cancel(fraction, message):
        if fraction > 0:
            calls.append(fraction)
            raise engine.Cancelled

    with pytest.raises(engine.Cancelled):
        case.fit(model, case.data(), cancel)
    assert len(calls) == 1 and calls[0] < 1
    assert_same(case.answer(model, case.data()), before)


def test_only_known_keyword_settings_in_range_are_taken(case):
    with pytest.raises(engine.InputError, match="no setting 'colour'"):
        case.estimator(colour="red")
    with pytest.raises(engine.InputError, match="'seed'"):
        case.estimator(seed=-1)
    with pytest.raises(TypeError):
        case.estimator(0)


def test_users_ids_come_back_unchanged(case, model):
    answer = pd.DataFrame(case.answer(model, case.data()))
    seen = [*answer.index, *answer.columns, *answer.astype(object).to_numpy().ravel()]
    wanted = list(case.ids(case.data()))
    assert wanted and {(isinstance(v, str), v) for v in wanted} <= {
        (isinstance(v, str), v) for v in seen
    }


def test_an_unfitted_model_says_so(case, tmp_path):
    with pytest.raises(NotFittedError):
        case.answer(case.estimator(**case.settings), case.data())
    with pytest.raises(NotFittedError):
        case.estimator().save(tmp_path / "model.safetensors")


def test_a_file_whose_arrays_disagree_is_refused_despite_a_right_checksum(case, model):
    from engine.core.codec import Encoder
    from engine.registry import lookup

    original = Encoder._keep

    def shortened(encoder, array):
        largest = array.ndim and array.dtype != np.uint8 and len(encoder.arrays) % 2
        return original(encoder, array[:-1] if largest else array)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoder, "_keep", shortened)
        content = storage.dumps(model)
    with pytest.raises(engine.InputError, match="altered"):
        storage.loads(content, lookup)
