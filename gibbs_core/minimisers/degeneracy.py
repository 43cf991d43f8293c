"""The two ways in which data leave θ free to move any distance at no cost."""

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.minimisers.kinked import descend
from gibbs_core.minimisers.whitening import whiten
from gibbs_core.problem import Problem


def dependent_features(problem: Problem) -> tuple[str, ...]:
    """The names of the features that are zero, or are combinations of other features."""
    design = problem.terms.design[problem.terms.weights > 0]
    _, back = whiten(problem.terms, np.zeros(problem.d))
    # The data determine a coordinate when its axis lies in the span of the rows.
    span = np.linalg.qr(back * np.abs(design).max(axis=0)[:, None])[0]
    loose = (span**2).sum(axis=1) < 1 - 1e-10
    return tuple(name for name, free in zip(problem.names, loose, strict=True) if free)


def separable(problem: Problem) -> bool:
    """Whether some θ puts no row on the wrong side of u = 0, and at least one on the right side."""
    y, design, _, _ = whiten(problem.terms, np.zeros(problem.d))[0]
    margins: Array = design * y[:, None]
    # Every negative margin is charged, and so is an average margin below 1.
    rows = np.vstack([margins, margins.mean(axis=0)])
    kinks, ones = np.r_[np.zeros(len(y)), 1.0], np.ones(len(rows))
    phi = descend(rows, kinks, -ones, 0 * ones, ones[None])[0][0]
    return bool(np.maximum(kinks - rows @ phi, 0).sum() < 1e-7)
