"""Where the chains of a step loss start: a population carried from the prior to the posterior.

η rises as fast as the population can follow. The stages on the way become a tempering ladder.
"""

from typing import NamedTuple

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.sampling.bell import Bell, inverse, upper_triangle
from gibbs_core.sampling.locate import least_squares
from gibbs_core.sampling.target import CHAINS, Target
from gibbs_core.sampling.walkers import FIRST_SCALE, Ladder, Rung

#: The effective share of the population that survives each rise in η.
_SURVIVING = 0.4
_SWEEPS_A_STAGE = 4
_MOST_STAGES = 150
_MOST_RUNGS = 16
#: Chains mix freely where their steps are this many of the posterior's standard deviations.
_FREE_SCALE = 1.1


class Stage(NamedTuple):
    rung: Rung
    population: Array


def anneal(target: Target, rng: np.random.Generator) -> tuple[Ladder, Array]:
    """A ladder, and the (chains, rungs, d) points to start it from."""
    d = target.d
    median, width = target.prior_extent
    rung = Rung(0.0, Bell(np.full(d, median), width * np.eye(d)), np.full(d, FIRST_SCALE))
    stages = _cool(target, Stage(rung, target.prior_quantile(rng.random((96 + 10 * d, d)))), rng)
    rival = _beside_the_data(target, stages[-1], rng)
    chosen = [rival] if rival else _lowest_stages(stages)
    starts = [stage.population[rng.permutation(len(stage.population))[:CHAINS]] for stage in chosen]
    return Ladder(target, [stage.rung for stage in chosen]), np.stack(starts, axis=1)


def _cool(target: Target, stage: Stage, rng: np.random.Generator) -> list[Stage]:
    stages = [stage]
    while stage.rung.eta < target.eta:
        rung, population = stage
        excess = target.problem.total_loss(population)
        excess -= excess.min()
        remaining = target.eta - rung.eta
        rise = _largest_rise(excess, remaining) if len(stages) < _MOST_STAGES else remaining
        ends = np.cumsum(np.exp(-rise * excess))
        marks = (np.arange(len(ends)) + rng.random()) / len(ends) * ends[-1]
        rung = Rung(target.eta if rise == remaining else rung.eta + rise, rung.bell, rung.scales)
        stage = _moved(target, Stage(rung, population[np.searchsorted(ends, marks)]), rng)
        stages.append(stage)
    return stages


def _largest_rise(excess: Array, most: float) -> float:
    if not excess.any():
        return most
    rises = np.minimum(1.15 ** np.arange(-10, 40) / excess.mean(), most)
    weights = np.exp(-rises[:, None] * excess)
    effective = weights.sum(axis=1) ** 2 / np.square(weights).sum(axis=1)
    enough = np.count_nonzero(effective >= _SURVIVING * len(excess))
    # Once most of the population shares the least loss, no rise can thin it.
    return most if enough == len(rises) else float(rises[max(enough - 1, 0)])


def _moved(target: Target, stage: Stage, rng: np.random.Generator) -> Stage:
    rung = stage.rung.refitted(stage.population, _SURVIVING * len(stage.population))
    path, acceptance = Ladder(target, [rung]).walk(
        stage.population[:, None], rng, 1, _SWEEPS_A_STAGE
    )
    return Stage(rung.retuned(acceptance[0]), path[:, -1, 0])


def _lowest_stages(stages: list[Stage]) -> list[Stage]:
    """From the last stage back to one where chains mix freely, each about equally far apart."""
    chosen = [stages[-1]]
    for stage in reversed(stages[:-1]):
        chosen.append(stage)
        if len(chosen) == _MOST_RUNGS or np.median(stage.rung.scales) > _FREE_SCALE:
            break
    return chosen


def _beside_the_data(target: Target, reached: Stage, rng: np.random.Generator) -> Stage | None:
    """A population started in the middle of the scores, if it holds more mass than `reached`.

    Far from the data a step loss is flat, so nothing leads there from a prior that is far off.
    """
    design = target.problem.compact_terms.design
    centre, misfit = least_squares(target, np.zeros(len(design)))
    if target.log_density(centre) < np.median(target.log_density(reached.population)):
        return None
    rows = np.vstack([design / misfit, np.eye(target.d) / target.prior_extent[1]])
    bell = Bell(centre, inverse(upper_triangle(rows)))
    population = bell.place(rng.standard_normal(reached.population.shape))
    rung = Rung(target.eta, bell, np.full(target.d, FIRST_SCALE))
    stage = Stage(rung, np.clip(population, target.low, target.high))
    for _ in range(10):
        stage = _moved(target, stage, rng)
    # A margin, because both figures are rough and only `reached` comes with a ladder.
    return stage if _log_mass(target, stage) > _log_mass(target, reached) + 3 else None


def _log_mass(target: Target, stage: Stage) -> float:
    return float(target.log_density(stage.population).mean()) + stage.rung.bell.log_volume
