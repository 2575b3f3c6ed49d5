"""Where a network runs, and how its training is made repeatable."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from engine.core.errors import InputError
from engine.core.settings import Device

# torch's generator and thread count belong to the process, so fits take turns with them.
_TURN = threading.RLock()


def choose_device(wanted: Device, *, gpu_pays: bool) -> torch.device:
    """Resolve the `device` setting. `gpu_pays` is the method's verdict on a job of this size."""
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("The device is 'cuda', but torch finds no GPU here. Use 'auto' or 'cpu'.")
    on_gpu = wanted == "cuda" or (wanted == "auto" and gpu_pays and torch.cuda.is_available())
    return torch.device("cuda" if on_gpu else "cpu")


@contextmanager
def repeatable(seed: int, threads: int = 1) -> Iterator[None]:
    """Seed torch and fix the thread count inside the block, and restore the caller's after it.

    Sums depend on how they are split between threads, so a fixed count is what makes a page,
    a script and a cluster agree.
    """
    gpus = range(torch.cuda.device_count())
    with _TURN, torch.random.fork_rng(devices=gpus):
        before = torch.get_num_threads()
        torch.manual_seed(seed)
        torch.set_num_threads(threads)
        try:
            with threadpool_limits(threads):
                yield
        finally:
            torch.set_num_threads(before)
