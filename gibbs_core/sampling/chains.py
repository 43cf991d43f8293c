"""Tunes a ladder of walkers, then runs it with enough sweeps between the draws that are kept."""

from collections.abc import Generator, Iterator
from math import ceil

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.posterior import Posterior, quick_diagnostics
from gibbs_core.sampling.bell import Bell
from gibbs_core.sampling.target import CHAINS, Target
from gibbs_core.sampling.walkers import FIRST_SCALE, Ladder, Rung

_PILOT_LENGTH = 200
#: Work is counted in rows read, never in seconds, so that a seed repeats on any machine.
#: The first is the most for one draw that is kept, the second for one frame of a stream.
_DRAW_WORK = 2e6
_FRAME_WORK = 3e8


def ladder_around(
    target: Target, bells: list[Bell], rng: np.random.Generator
) -> tuple[Ladder, Array]:
    """A single rung, and chains that start on every peak, so that a split shows in R-hat."""
    homes = [bells[chain % len(bells)] for chain in range(CHAINS)]
    starts = np.array([home.place(rng.standard_normal(target.d)) for home in homes])
    # Reflection keeps the chains off the walls, and out of the corners, of the support.
    starts += 2 * (np.clip(starts, target.low, target.high) - starts)
    rung = Rung(target.eta, bells[0], np.full(target.d, FIRST_SCALE))
    return Ladder(target, [rung]), np.clip(starts, target.low, target.high)[:, None]


def run_chains(
    ladder: Ladder, thetas: Array, rng: np.random.Generator, length: int
) -> Iterator[Posterior]:
    """Yield the chains so far. The first few are glimpses of the warm-up."""
    ladder, thetas, thin = yield from _warm_up(ladder, thetas, rng, length)
    out = np.empty((CHAINS, length, ladder.target.d))
    stride = int(np.clip(_FRAME_WORK / (CHAINS * thin * ladder.sweep_work), 2, 4096))
    for first in range(0, length, stride):
        last = min(first + stride, length)
        path, _ = ladder.walk(thetas, rng, last - first, thin)
        out[:, first:last], thetas = path[:, :, 0], path[:, -1]
        yield _posterior(ladder, out[:, :last])


def _warm_up(
    ladder: Ladder, thetas: Array, rng: np.random.Generator, length: int
) -> Generator[Posterior, None, tuple[Ladder, Array, int]]:
    """Pilot runs, each longer than the last, until one mixes. Returns the thinning it needed."""
    wanted_share = float(np.clip(125 / length, 1 / 8, 1 / 4))
    most_thin = max(1, int(_DRAW_WORK / ladder.sweep_work))
    thin, steps = 1, _PILOT_LENGTH // 4
    for pilot in range(30):
        path, acceptance = ladder.walk(thetas, rng, steps, thin)
        thetas = path[:, -1]
        rhat, effective = quick_diagnostics(path[:, :, 0])
        rungs = [
            rung.retuned(acceptance[k]).refitted(
                path[:, :, k].reshape(-1, path.shape[-1]), effective
            )
            for k, rung in enumerate(ladder.rungs)
        ]
        ladder = Ladder(ladder.target, rungs)
        yield _posterior(ladder, path[:, -min(steps, 20 + pilot) :, 0])
        needed = thin * wanted_share * CHAINS * steps / effective
        if steps < _PILOT_LENGTH:
            steps = _PILOT_LENGTH
        elif (effective > 80 and rhat < 1.07) or thin >= most_thin:
            break
        else:
            thin = min(most_thin, max(thin + 1, min(3 * thin, ceil(needed))))
    return ladder, thetas, int(np.clip(ceil(needed), 1, most_thin))


def _posterior(ladder: Ladder, draws: Array) -> Posterior:
    rungs = len(ladder.rungs)
    tempering = f", tempered over {rungs} learning rates" if rungs > 1 else ""
    return Posterior(draws, ladder.target.eta, f"Metropolis along fitted directions{tempering}")
