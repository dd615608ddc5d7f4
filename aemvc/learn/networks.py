"""The small torch networks that AEMVC and its deep rivals share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.adam import adam

HIDDEN_UNITS = 64
ADAM_DEFAULTS = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "weight_decay": 0.0,
    "amsgrad": False,
    "maximize": False,
}


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Reproducible torch on one thread, which is quickest here. The caller's state is restored."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def network(inputs: int, outputs: int) -> nn.Sequential:
    """One tanh layer and a linear output."""
    return nn.Sequential(
        nn.Linear(inputs, HIDDEN_UNITS), nn.Tanh(), nn.Linear(HIDDEN_UNITS, outputs)
    )


def tensor(array: np.ndarray) -> torch.Tensor:
    return torch.as_tensor(array, dtype=torch.float32)


def minimise(
    loss_at: Callable[[int], torch.Tensor],
    networks: Iterable[nn.Module],
    *,
    epochs: int,
    learning_rate: float,
) -> np.ndarray:
    """Full-batch Adam on `loss_at(epoch)`. Returns the loss of every epoch."""
    parameters: list[torch.Tensor] = [
        parameter for net in networks for parameter in net.parameters()
    ]
    means, squares = ([torch.zeros_like(p) for p in parameters] for _ in range(2))
    steps = [torch.zeros(()) for _ in parameters]
    options: dict[str, Any] = ADAM_DEFAULTS | {"lr": learning_rate, "fused": True}
    losses = np.empty(epochs)
    for epoch in range(epochs):
        loss = loss_at(epoch)
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, parameters)]
        # The functional form: the class imports torch's compiler, at over a second per job.
        with torch.no_grad():
            adam(parameters, gradients, means, squares, [], steps, **options)
        losses[epoch] = loss.item()
    return losses


def weights_of(net: nn.Module) -> list[np.ndarray]:
    """The trained weights as arrays, for `aemvc.learn.embedding.forward`."""
    return [parameter.detach().double().numpy() for parameter in net.parameters()]
