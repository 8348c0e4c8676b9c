"""Optimizers, with PyTorch's formulas and defaults.

Each rule is one `update` on flat vectors, which serves both `step()` and `fit`.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .checks import leaves, setting
from .engine import Value, assign, operands
from .infinite import InfiniteSlope, blame
from .nested import Array, as_array
from .text.styles import TEXT

if TYPE_CHECKING:
    from .training import History

__all__ = ["SGD", "Adam", "AdamW", "Diverged", "Optimizer"]


class Diverged(FloatingPointError):
    """Training has left the finite numbers. The parameters are good ones from before that."""

    history: "History | None" = None  # from fit: the epochs that it had completed


class Optimizer:
    """A subclass writes `update`, and `reset` if it remembers anything between steps."""

    def __init__(self, parameters: Iterable[Value], lr: float, weight_decay: float = 0.0) -> None:
        self.parameters = leaves(parameters, type(self).__name__)
        if not self.parameters:
            raise ValueError(f"{type(self).__name__} got no parameters to train.")
        self.lr, self.weight_decay = setting(lr, "lr"), setting(weight_decay, "weight_decay")
        self.epochs = 0  # that fit has completed, so that another call goes on from there
        self.reset()

    def update(self, theta: Array, gradient: Array) -> None:
        """Move the parameters theta, in place."""
        raise NotImplementedError

    def decay(self, theta: Array, gradient: Array) -> Array:
        """Apply weight decay, and return the gradient to go on with."""
        return gradient + self.weight_decay * theta

    def reset(self) -> None:
        """Forget past gradients."""

    def step(self) -> None:
        """One update, from each parameter's .grad."""
        theta = as_array(operands(self.parameters)[1])
        with np.errstate(all="ignore"):
            self.update(theta, as_array([p.grad for p in self.parameters]))
        if not np.isfinite(theta).all():
            self.reset()
            p = self.parameters[np.isfinite(theta).argmin()]
            cause = f"The likely cause is too high a learning rate ({self.lr:g})."
            raise Diverged(
                f"This step was not taken: {TEXT.name(p.label or 'a parameter')} has the gradient "
                f"{p.grad}. {blame(p.grad.origin) if isinstance(p.grad, InfiniteSlope) else cause}"
            )
        self.store(theta)

    def store(self, theta: Array) -> None:
        """Write a flat vector back into the parameters."""
        assign(self.parameters, theta.tolist())

    def zero_grad(self) -> None:
        for p in self.parameters:
            p.grad = 0.0


class SGD(Optimizer):
    """v ← momentum · v + g, then θ ← θ - lr · v. Weight decay adds weight_decay · θ to g.

    >>> w = Value(3.0)
    >>> (w * w).backward()
    >>> SGD([w], lr=0.25).step()
    >>> w.data
    1.5
    """

    def __init__(
        self,
        parameters: Iterable[Value],
        lr: float = 1e-3,
        momentum: float = 0.0,
        weight_decay: float = 0.0,
    ) -> None:
        self.momentum = setting(momentum, "momentum")
        super().__init__(parameters, lr, weight_decay)

    def reset(self) -> None:
        self.velocity = np.zeros(len(self.parameters))

    def update(self, theta: Array, gradient: Array) -> None:
        if self.weight_decay:
            gradient = self.decay(theta, gradient)
        if self.momentum:
            gradient = self.velocity = self.momentum * self.velocity + gradient
        theta -= self.lr * gradient


class Adam(Optimizer):
    """θ ← θ - lr · m̂ / (√v̂ + eps), where m and v are running means of g and g².

    Both start at 0, which makes them too small at first; m̂ and v̂ are corrected for that.
    """

    def __init__(
        self,
        parameters: Iterable[Value],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        beta1, beta2 = (setting(beta, "Each of the betas", below=1.0) for beta in betas)
        self.betas, self.eps = (beta1, beta2), setting(eps, "eps")
        super().__init__(parameters, lr, weight_decay)

    def reset(self) -> None:
        self.steps = 0
        self.mean, self.mean_square = np.zeros((2, len(self.parameters)))

    def update(self, theta: Array, gradient: Array) -> None:
        if self.weight_decay:
            gradient = self.decay(theta, gradient)
        beta1, beta2 = self.betas
        self.steps += 1
        self.mean = beta1 * self.mean + (1 - beta1) * gradient
        self.mean_square = beta2 * self.mean_square + (1 - beta2) * gradient**2
        m_hat = self.mean / (1 - beta1**self.steps)
        v_hat = self.mean_square / (1 - beta2**self.steps)
        theta -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "mean" not in state:  # a pickle from 0.1.0 holds decaying sums, m and v
            self.mean = (1 - self.betas[0]) * vars(self).pop("m")
            self.mean_square = (1 - self.betas[1]) * vars(self).pop("v")


class AdamW(Adam):
    """Adam, but weight decay shrinks θ directly and does not pass through the running means."""

    def __init__(
        self,
        parameters: Iterable[Value],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        super().__init__(parameters, lr, betas, eps, weight_decay)

    def decay(self, theta: Array, gradient: Array) -> Array:
        theta *= 1 - self.lr * self.weight_decay
        return gradient
