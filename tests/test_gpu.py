import subprocess
import sys

import pandas as pd
import pytest
import torch

import engine
from tests.contract import all_cases

NEURAL = [case for case in all_cases() if "device" in case.estimator.settings_type.names()]
pytestmark = pytest.mark.parametrize("case", NEURAL, ids=lambda case: case.name)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
def test_a_model_trained_on_a_gpu_answers_alike_where_there_is_none(case, tmp_path, monkeypatch):
    torch.cuda.reset_peak_memory_stats()
    idle = torch.cuda.max_memory_allocated()
    model = case.fitted(device="cuda")
    assert torch.cuda.max_memory_allocated() > idle
    model.save(tmp_path / "model")

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    script = (
        "import sys, engine, pathlib; from engine.core import storage;"
        "from tests.contract import all_cases;"
        "[case] = [case for case in all_cases() if case.name == sys.argv[1]];"
        "path = pathlib.Path(sys.argv[2]);"
        "path.write_bytes(storage.dumps(case.answer(engine.load(path), case.data())))"
    )
    subprocess.run([sys.executable, "-c", script, case.name, tmp_path / "model"], check=True)
    on_cpu = engine.core.storage.loads((tmp_path / "model").read_bytes(), engine.registry.lookup)
    here = case.answer(model, case.data())
    pd.testing.assert_frame_equal(pd.DataFrame(on_cpu), pd.DataFrame(here), atol=1e-4)


def test_asking_for_a_gpu_that_is_not_there_is_a_clear_error(case, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(engine.InputError, match="finds no GPU"):
        case.fitted(device="cuda")
