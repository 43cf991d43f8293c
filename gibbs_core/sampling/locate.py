"""A normal approximation to the posterior of a convex loss, found without derivatives.

Newton's method runs on differences taken across the approximation's own width. They smooth
over kinks, and they make the answer independent of the data's units.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgeqrf, dtrtri
from scipy.optimize import lsq_linear

from gibbs_core.arrays import Array
from gibbs_core.sampling.target import Target

#: Second differences over ±√6 sd average the curvature with the approximation's own variance.
_REACH = np.sqrt(6)
_STEP_LENGTHS = np.array([1, 4, 2, 1 / 2, 1 / 4, 1 / 16, 1 / 64, 1 / 1024, 0])
#: The share of the last precision that is kept, so that a flat stretch cannot make it singular.
_MEMORY = 0.1
_MOST_STEPS = 80


class Bell(NamedTuple):
    """The distribution of centre + root @ z for a standard z. `root` is triangular."""

    centre: Array
    root: Array


def locate(target: Target, pinned: Array | None = None) -> Bell:
    """Start from least squares, but with the `pinned` coordinates at the prior's peak."""
    y, design, offset, weights = target.problem.compact_terms
    loss, prior, d = target.problem.loss, target.prior, target.d
    centre, width = _start(target)
    peak, prior_width = _prior_extent(target)
    axis_width = np.minimum(width / _column_sizes(design), 1e3 * prior_width)
    if pinned is not None:
        centre, axis_width = (
            np.where(pinned, peak, centre),
            np.where(pinned, prior_width, axis_width),
        )
    widths = np.full(len(y), width)
    rows = np.vstack([design, np.eye(d)])
    curvature = np.r_[1e-3 * target.eta * weights / width, 1e-6 / axis_width**2]
    floor = np.r_[np.zeros(len(y)), np.full(d, 12 / (target.high - target.low) ** 2)]
    scale = np.r_[target.eta * weights, np.ones(d)]
    widths = np.r_[widths, axis_width]
    n = len(y)

    def terms(at: Array) -> Array:
        penalties = (
            np.zeros((3, d))
            if target.prior.gaussian == (0, 0)
            else -prior.log_density(at[:, n:, None])
        )
        return np.hstack([loss.values(y, offset + at[:, :n]), penalties])

    for step_count in range(_MOST_STEPS):
        at = rows @ centre
        widths = np.maximum(widths, 1e-9 * np.abs(at) + 1e-150)
        slope, bend = _differences(terms, at, widths)
        kept = _MEMORY * curvature if step_count else 1e-6 * curvature
        curvature = (1 - _MEMORY) * np.maximum(scale * bend, floor) + kept
        gradient = (scale * slope) @ rows
        triangle = _triangle(rows, curvature)
        root = dtrtri(triangle)[0]
        pull = -gradient @ root
        step = root @ pull
        if target.bounded and not _inside(target, centre + step):
            step = _bounded_step(target, centre, triangle, pull)
            walls = np.minimum(centre + step - target.low, target.high - centre - step) <= 0
            # Pressed against a wall the density is exponential, with the gradient as its rate.
            push = (gradient + triangle.T @ (triangle @ step)) * walls
            root = dtrtri(_triangle(np.vstack([triangle, np.diag(push)]), np.ones(2 * d)))[0]
        spread = _REACH * np.sqrt(np.square(rows @ root) @ np.ones(d))
        sharpened = (spread >= widths / 2).all()
        trials = np.clip(centre + _STEP_LENGTHS[:, None] * step, target.low, target.high)
        heights = target.log_density(trials)
        # A full step that loses little is heading from the mode to the mean.
        heights[0] += d / 2
        moved = trials[np.argmax(np.nan_to_num(heights, nan=-np.inf))] - centre
        centre = centre + moved
        settled = sharpened and (spread <= 2 * widths).all()
        if settled and step_count and np.square(triangle @ moved).sum() < 0.1:
            break
        widths = np.maximum(spread, widths / 4)
    return Bell(centre, root)


def _column_sizes(design: Array) -> Array:
    sizes = np.sqrt(np.einsum("ij,ij->j", design, design) / len(design))
    return np.where(sizes > 0, sizes, 1.0)


def _start(target: Target) -> tuple[Array, float]:
    """The least-squares θ, and the size of its residuals."""
    y, design, offset, _ = target.problem.compact_terms
    sizes = _column_sizes(design)
    theta = np.linalg.lstsq(design / sizes, y - offset, rcond=1e-10)[0] / sizes
    theta = np.clip(theta, target.low, target.high)
    return theta, float(np.abs(y - offset - design @ theta).mean() + 1e-6 * np.abs(y).max()) or 1.0


def _prior_extent(target: Target) -> tuple[float, float]:
    """The prior's median and interquartile range."""
    if not target.prior.proper:
        return 0.0, np.inf
    low, high = np.array(target.low), np.array(target.high)
    first, median, third = target.prior.between(low, high, np.array([0.25, 0.5, 0.75]))
    return median, third - first


def _differences(terms: Callable[[Array], Array], at: Array, widths: Array) -> tuple[Array, Array]:
    below, middle, above = terms(at + np.array([[-1.0], [0.0], [1.0]]) * widths)
    return (above - below) / (2 * widths), (above + below - 2 * middle) / widths**2


def _triangle(rows: Array, curvature: Array) -> Array:
    """The upper triangle R with positive diagonal and RᵀR = Σ curvature · row rowᵀ."""
    triangle = np.triu(dgeqrf(np.sqrt(curvature)[:, None] * rows)[0][: rows.shape[1]])
    return triangle * np.sign(triangle.diagonal())[:, None]


def _inside(target: Target, theta: Array) -> bool:
    return bool(target.low <= theta.min() and theta.max() <= target.high)


def _bounded_step(target: Target, centre: Array, triangle: Array, pull: Array) -> Array:
    """Newton's step, confined to the support."""
    sizes = np.linalg.norm(triangle, axis=0)
    limits = (target.low - centre) * sizes, (target.high - centre) * sizes
    fit = lsq_linear(triangle / sizes, pull, limits, method="bvls")
    # Overshooting lets the caller's clip land exactly on the wall.
    return fit.x / sizes + fit.active_mask * 1e-12 * (target.high - target.low)
