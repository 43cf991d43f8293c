"""The density that every sampler aims at."""

from dataclasses import dataclass

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.errors import GibbsError
from gibbs_core.priors.base import Prior
from gibbs_core.problem import Problem
from gibbs_core.propriety import require_proper, support


@dataclass(frozen=True, eq=False)
class Target:
    """prior(θ) · exp(−η · total loss), with every coordinate between `low` and `high`."""

    problem: Problem
    prior: Prior
    eta: float
    low: float
    high: float

    @classmethod
    def checked(cls, problem: Problem, prior: Prior, eta: float) -> "Target":
        if not 1e-100 < eta < 1e100:
            raise GibbsError(f"The learning rate η must be a finite number above 0, not {eta:g}.")
        require_proper(problem, prior)
        return cls(problem, prior, float(eta), *support(problem, prior))

    @property
    def d(self) -> int:
        return self.problem.d

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.low) or np.isfinite(self.high))

    def log_density(self, thetas: Array) -> Array:
        """Not normalised: (..., d) gives (...)."""
        values = self.prior.log_density(thetas) - self.eta * self.problem.total_loss(thetas)
        if self.bounded:
            outside = ((thetas < self.low) | (thetas > self.high)).any(axis=-1)
            return np.where(outside, -np.inf, values)
        return values
