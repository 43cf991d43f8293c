"""What every prior declares."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.components import Component


@dataclass(frozen=True)
class Prior(Component):
    proper: ClassVar[bool] = True
    #: Whether it sets coefficients to exactly zero, so that it has no density.
    selects: ClassVar[bool] = False

    @property
    def support(self) -> tuple[float, float]:
        """The values that each coordinate can take."""
        return -np.inf, np.inf

    def formula(self) -> str:
        """LaTeX for one coordinate's distribution, with the current numbers."""
        raise NotImplementedError

    def log_density(self, thetas: Array) -> Array:
        """(..., d) gives (...)."""
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, count: int, d: int) -> Array:
        """(count, d) independent draws from a proper prior."""
        raise NotImplementedError
