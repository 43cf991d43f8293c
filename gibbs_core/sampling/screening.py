"""The total of a kinked loss near a centre, from the few rows that can matter there.

A row's loss is a straight line until its prediction crosses the kink. With the rows sorted by how
far θ must travel for that, a θ at radius r needs only those within r. They number about √n, and
all the rest add up to one linear term. Nothing is approximated.
"""

from dataclasses import dataclass

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.kernels import compiled
from gibbs_core.problem import Problem
from gibbs_core.sampling.bell import Bell

_POINTS = 64
_ROWS = 64


@compiled
def _excess(z: Array, radii: Array, order: Array, rows: Array, gaps: Array, reach: Array) -> Array:
    """Σ max(0, rows @ z − gaps) for each point, taken in blocks of about equal radius."""
    d = z.shape[1]
    out, totals = np.empty(len(z)), np.empty(_POINTS)
    block, crossings = np.zeros((d, _POINTS)), np.empty((_ROWS, _POINTS))
    for first in range(0, len(z), _POINTS):
        members = order[first : first + _POINTS]
        radius = 0.0
        for k in range(len(members)):
            radius = max(radius, radii[members[k]])
            for j in range(d):
                block[j, k] = z[members[k], j]
        for k in range(_POINTS):
            totals[k] = 0.0
        top = 0
        while top < len(rows) and reach[top] < radius:
            count = min(_ROWS, len(rows) - top)
            np.dot(rows[top : top + count], block, crossings[:count])
            for i in range(count):
                gap = gaps[top + i]
                for k in range(_POINTS):
                    beyond = crossings[i, k] - gap
                    totals[k] += beyond if beyond > 0 else 0.0
            top += count
        for k in range(len(members)):
            out[members[k]] = totals[k]
    return out


@dataclass(frozen=True, eq=False)
class Screen:
    """In the bell's standard units the total is level + slope @ z + Σ max(0, rows @ z − gaps)."""

    bell: Bell
    level: float
    slope: Array
    rows: Array
    gaps: Array
    #: The radius at which each row can first count. It rises.
    reach: Array

    @classmethod
    def around(cls, problem: Problem, bell: Bell) -> "Screen":
        y, design, offset, weights = problem.compact_terms
        kinks, left, right = problem.loss.kink(y)
        past = offset + design @ bell.centre - kinks
        slopes = weights * np.where(past > 0, right, left)
        standard = design @ bell.root
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = np.abs(past) / np.sqrt(np.einsum("ij,ij->i", standard, standard))
        order = np.argsort(reach)
        bends = weights * (right - left) * np.where(past > 0, -1.0, 1.0)
        rows = np.ascontiguousarray((bends[:, None] * standard)[order])
        return cls(
            bell, slopes @ past, slopes @ standard, rows, (-bends * past)[order], reach[order]
        )

    def total_loss(self, thetas: Array) -> Array:
        """(..., d) gives (...)."""
        z = self.bell.standardise(thetas.reshape(-1, thetas.shape[-1]))
        radii = np.sqrt(np.square(z) @ np.ones(z.shape[1]))
        # Rounded to one byte, the radii sort in linear time.
        order = np.argsort(np.minimum(8 * radii, 255).astype(np.uint8), kind="stable")
        excess = _excess(z, radii, order, self.rows, self.gaps, self.reach)
        return (self.level + z @ self.slope + excess).reshape(thetas.shape[:-1])
