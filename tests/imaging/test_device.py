import pytest
import torch

from aemvc.errors import InputError
from aemvc.imaging.tensors import choose_device


def test_only_cuda_takes_the_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    assert [choose_device(name) for name in ("auto", "cpu", "cuda")] == ["cpu", "cpu", "cuda"]


def test_a_missing_gpu_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="finds no GPU"):
        choose_device("cuda")


def test_a_gpu_that_torch_cannot_use_is_named(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging, ...")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    with pytest.raises(InputError, match=r"\(CUDA error: no kernel image is available\)\. Set"):
        choose_device("cuda")
