"""A loss bound to data."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numba import float64
from numpy.typing import ArrayLike

from gibbs_core.arrays import Array, finite_array
from gibbs_core.dataset import Response
from gibbs_core.errors import GibbsError
from gibbs_core.kernels import LOSS_KERNEL, MATRIX, VECTOR, LossKernel, kernel_loop
from gibbs_core.losses.base import Loss, Shape, Terms

#: Predictions are formed a tile at a time, small enough to stay in the processor's cache.
_TILE_ROWS = 1024
_TILE_THETAS = 16


@kernel_loop(LOSS_KERNEL, float64, VECTOR, MATRIX, VECTOR, VECTOR, MATRIX)
def _total_losses(
    kernel: LossKernel,
    parameter: float,
    y: Array,
    design: Array,
    offset: Array,
    weights: Array,
    thetas: Array,
) -> Array:
    totals = np.zeros(len(thetas))
    for top in range(0, len(y), _TILE_ROWS):
        rows = slice(top, top + _TILE_ROWS)
        columns = np.ascontiguousarray(design[rows].T)
        tile_y, tile_offset, tile_weights = y[rows], offset[rows], weights[rows]
        for first in range(0, len(thetas), _TILE_THETAS):
            fitted = np.dot(thetas[first : first + _TILE_THETAS], columns)
            for k in range(len(fitted)):
                totals[first + k] += kernel(
                    tile_y, tile_offset, fitted[k], tile_weights, 1.0, parameter
                )
    return totals


class Problem:
    """The total loss Σᵢ wᵢ ℓ(yᵢ, uᵢ) as a function of θ, where u = features @ θ.

    `y` is (n,), and ±1 for a loss on classes. `features` is (n, d); omitted, it is one constant.
    `score` (n,) is for the losses that compare a score with a cut-off. `weights` (n,) default
    to 1, and a weight of 2 acts as a repeated row. `names` label the d coordinates.
    The inputs are copied. Treat a problem as immutable: it hashes by identity.
    """

    def __init__(
        self,
        loss: Loss,
        y: ArrayLike,
        features: ArrayLike | None = None,
        *,
        score: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        self.loss = loss
        self.y = finite_array(y, "y")
        if self.y.ndim != 1 or not self.y.size:
            raise GibbsError(f"y must be one non-empty column, but has shape {self.y.shape}.")
        self.n = len(self.y)
        columns = self._rows(np.ones(self.n) if features is None else features, "features", 2)
        self.features = columns.reshape(self.n, -1)
        self.d = self.features.shape[1]
        self.score = None if score is None else self._rows(score, "score", 1)
        self.weights = self._rows(np.ones(self.n) if weights is None else weights, "weights", 1)
        self.names = tuple(names or (f"θ{j}" for j in range(self.d)))
        self._check()

    def _rows(self, values: ArrayLike, name: str, most_axes: int) -> Array:
        array = finite_array(values, name)
        if len(array) != self.n or array.ndim > most_axes or not array.size:
            raise GibbsError(f"{name} has shape {array.shape}, but y has {self.n} rows.")
        return array

    def _check(self) -> None:
        label = self.loss.label
        if (self.weights < 0).any() or not self.weights.any():
            raise GibbsError("weights must be 0 or more, and not all 0.")
        if len(self.names) != self.d:
            raise GibbsError(f"There are {len(self.names)} names for {self.d} features.")
        if self.loss.response is not Response.NUMBER and not (np.abs(self.y) == 1).all():
            raise GibbsError(f"{label} loss needs every y to be −1 or +1.")
        if (self.loss.response is Response.SCORED_CLASS) != (self.score is not None):
            raise GibbsError(
                f"{label} loss {'needs a' if self.score is None else 'takes no'} score."
            )
        if not self.loss.takes_features and (self.d > 1 or (self.features != 1).any()):
            raise GibbsError(f"{label} loss has one parameter, so leave the features out.")

    @cached_property
    def terms(self) -> Terms:
        return self.loss.terms(self)

    @cached_property
    def compact_terms(self) -> Terms:
        """Terms with the same total at every θ, as few as can be, and all of positive weight."""
        terms = self.terms
        if not terms.weights.all():
            terms = Terms(*(part[terms.weights > 0] for part in terms))
        if self.loss.shape is Shape.QUADRATIC and len(terms.y) > self.d + 1:
            # A rotation keeps a sum of squares, and leaves only d + 1 rows that are not zero.
            table = np.column_stack([terms.design, terms.y - terms.offset])
            table = np.linalg.qr(np.sqrt(terms.weights)[:, None] * table, mode="r")
            terms = Terms(table[:, -1], table[:, :-1], np.zeros(self.d + 1), np.ones(self.d + 1))
        return Terms(*(np.ascontiguousarray(part, dtype=float) for part in terms))

    def reweighted(self, counts: ArrayLike) -> "Problem":
        """The same rows, each taken `counts` times: a bootstrap resample, or a subset."""
        weights = self.weights * np.asarray(counts)
        return Problem(
            self.loss, self.y, self.features, score=self.score, weights=weights, names=self.names
        )

    def term_losses(self, thetas: ArrayLike) -> Array:
        """Each term's unweighted loss: (..., d) gives (..., terms)."""
        y, design, offset, _ = self.terms
        return self.loss.values(y, offset + np.asarray(thetas) @ design.T)

    def total_loss(self, thetas: ArrayLike) -> Array:
        """The weighted sum of losses: (..., d) gives (...)."""
        points = np.asarray(thetas, dtype=float)
        if points.shape[-1:] != (self.d,):
            raise GibbsError(f"θ has shape {points.shape}, but there are {self.d} features.")
        rows = np.ascontiguousarray(points.reshape(-1, self.d))
        totals = _total_losses(*self.loss.kernel(), *self.compact_terms, rows)
        return totals.reshape(points.shape[:-1])[()]

    def risk(self, thetas: ArrayLike) -> Array:
        """The empirical risk, which is the average loss: (..., d) gives (...)."""
        return self.total_loss(thetas) / self.terms.weights.sum()
