"""Vector arithmetic as loops, which compile far faster than array expressions."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gibbs_core.arrays import Array

Indices = NDArray[np.int64]


@njit(cache=True, nogil=True)
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@njit(cache=True, nogil=True)
def move(point: Array, length: float, direction: Array) -> None:
    for j in range(len(point)):
        point[j] += length * direction[j]
