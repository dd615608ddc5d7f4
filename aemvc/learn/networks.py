"""The small torch networks that AEMVC and its deep rivals share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

HIDDEN_UNITS = 64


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
    parameters = [parameter for net in networks for parameter in net.parameters()]
    optimiser = torch.optim.Adam(parameters, lr=learning_rate, fused=True)
    losses = np.empty(epochs)
    for epoch in range(epochs):
        optimiser.zero_grad()
        loss = loss_at(epoch)
        loss.backward()
        optimiser.step()
        losses[epoch] = loss.item()
    return losses


def weights_of(net: nn.Module) -> list[np.ndarray]:
    """The trained weights as arrays, for `aemvc.learn.embedding.forward`."""
    return [parameter.detach().double().numpy() for parameter in net.parameters()]
