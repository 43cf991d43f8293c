"""The contract between losses, priors and the compiled loops that call them.

A loop receives its kernel as a typed function pointer. It is therefore compiled once for all
losses, is cached on disk, and never holds a stale copy of a kernel from another file.
"""

import functools
import math
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types

from gibbs_core.arrays import Array

VECTOR = types.float64[::1]
MATRIX = types.float64[:, ::1]

#: (y, u, slope, weights, step, parameter) gives Σ weights · ℓ(y, u + step · slope).
LossKernel = Callable[[Array, Array, Array, Array, float, float], float]
LOSS_KERNEL = types.FunctionType(
    types.float64(VECTOR, VECTOR, VECTOR, VECTOR, types.float64, types.float64)
)

#: (θ, parameters) gives the log density, up to a constant, of a θ inside the support.
PriorKernel = Callable[[Array, Array], float]
PRIOR_KERNEL = types.FunctionType(types.float64(VECTOR, VECTOR))

GENERATOR = numba.typeof(np.random.default_rng(0))

#: Sums may be reordered, so that they vectorise, but infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}

compiled = numba.njit(**_OPTIONS)
inlined = numba.njit(**_OPTIONS, forceinline=True)


#: Rows are padded to a multiple of this, so that vector loops have no remainder.
LANES = 32


def padded(rows: int) -> int:
    return -(-rows // LANES) * LANES


def aligned(*shape: int) -> Array:
    """An empty array that starts on a cache line. A vector load across two lines costs double."""
    size = math.prod(shape)
    store = np.empty(size + 8)
    start = -store.ctypes.data % 64 // 8
    return store[start : start + size].reshape(shape)


def borrowed(array: Array) -> Array:
    """In a compiled loop, a view of an argument that keeps no count of references.

    The counts are atomic, and in a call to a kernel they cost as much as a hundred rows.
    """
    return array


@numba.extending.type_callable(borrowed)
def _type_borrowed(context: Any) -> Callable[[Any], Any]:
    return lambda array: array


@numba.extending.lower_builtin(borrowed, types.Array)
def _lower_borrowed(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    owner = builder.extract_value(arguments[0], 0)
    return builder.insert_value(arguments[0], owner.type(None), 0)


@inlined
def advance(u: Array, step: float, slope: Array) -> None:
    for i in range(len(u)):
        u[i] += step * slope[i]


@inlined
def predict(u: Array, offset: Array, theta: Array, columns: Array, top: int) -> None:
    """Fill `u` with offset + theta @ columns, from row `top`. At these sizes it outruns BLAS."""
    base, first = offset[top:], columns[0, top:]
    weight = theta[0]
    for i in range(len(u)):
        u[i] = base[i] + weight * first[i]
    j = 1
    while j + 3 <= len(theta):
        a, b, c = columns[j, top:], columns[j + 1, top:], columns[j + 2, top:]
        at, bt, ct = theta[j], theta[j + 1], theta[j + 2]
        for i in range(len(u)):
            u[i] += at * a[i] + bt * b[i] + ct * c[i]
        j += 3
    for rest in range(j, len(theta)):
        advance(u, theta[rest], columns[rest, top:])


def is_compiled(kernel: Callable[..., float]) -> bool:
    return numba.extending.is_jitted(kernel)


class KernelLoop:
    """A function that takes kernels as arguments, compiled for `argument_types` on first use.

    Given a kernel in plain Python, as a user's own loss has, it runs as plain Python too.
    """

    def __init__(self, function: Callable[..., Any], argument_types: tuple[Any, ...]) -> None:
        self._function = function
        self._argument_types = argument_types
        self._lock = threading.Lock()

    @functools.cached_property
    def _compiled(self) -> Callable[..., Any]:
        with self._lock:
            loop = numba.njit([self._argument_types], **_OPTIONS)(self._function)
        # The entry point converts its arguments without first inferring their types.
        return loop.get_overload(self._argument_types)

    def __call__(self, *arguments: Any) -> Any:
        if all(is_compiled(each) for each in arguments if callable(each)):
            return self._compiled(*arguments)
        return self._function(*arguments)


def kernel_loop(*argument_types: Any) -> Callable[[Callable[..., Any]], KernelLoop]:
    return lambda function: KernelLoop(function, argument_types)
