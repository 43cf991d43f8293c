"""The papers' experiments, with the rows that show why our figures differ where they do."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import ndtr, ndtri

from gibbs_core.arrays import Array
from gibbs_core.asymptotics import Asymptotics, asymptotics
from gibbs_core.bases import Constant, Linear, Spline, TensorSpline
from gibbs_core.bootstrap import bootstrap
from gibbs_core.calibration import calibrate
from gibbs_core.exact import density_grid
from gibbs_core.experiment import Experiment
from gibbs_core.losses import Check, Hinge, Mcid, Squared
from gibbs_core.minimisers import minimise
from gibbs_core.priors import Flat, Normal
from gibbs_core.problem import Problem
from gibbs_core.regions import density_region, ellipse
from gibbs_core.sampling import sample
from gibbs_core.sources.classes import HingeExample, McidCurve, McidSurface
from gibbs_core.sources.numeric import MedianRegression, OneSample
from gibbs_core.studies.reproductions.findings import Finding, Run, mean, share, spread
from gibbs_core.truth import Truth

MEDIAN = Experiment(MedianRegression(), Check(0.5), Linear())
HINGE = Experiment(HingeExample(), Hinge(), Linear())
CURVE = Experiment(McidCurve(), Mcid(), Spline(size=6))
SURFACE = Experiment(McidSurface(), Mcid(), TensorSpline(side=4))
SPLINE_PRIOR = Normal(0, 6)
REGION_SIZES = 50, 400
_PRINTED_ORACLE = 0.93
_PRINTED_HINGE = {400: 0.77, 1000: 0.65}


def _drawn(experiment: Experiment, n: int, seed: int) -> Problem:
    return experiment.problem(experiment.dataset(n, seed))


def _truth(experiment: Experiment) -> tuple[Truth, Array]:
    truth = experiment.truth(1)
    assert truth is not None and truth.theta is not None
    return truth, truth.theta


def _limit(experiment: Experiment) -> Asymptotics:
    truth, theta = _truth(experiment)
    return asymptotics(_drawn(experiment, 400, 0), theta, truth)


def _covers(problem: Problem, eta: float, theta: Array, seed: int) -> Array:
    lower, upper = sample(problem, Flat(), eta, seed=seed).interval().T
    return ((lower <= theta) & (theta <= upper)).astype(float)


def _median_once(n: int, seed: int) -> Array:
    """A row for each rule, the worst coordinate's and the average: η, and whether each covers."""
    problem = _drawn(MEDIAN, n, seed)
    found = calibrate(problem, Flat(), seed=seed)
    each = [found.curve.only([j]) for j in range(problem.d)]
    higher = found.eta * np.geomspace(1, 2, 71)
    enough = [eta for eta in higher if np.mean([c.coverage(eta) for c in each]) >= 0.95 - 1e-9]
    rates = found.eta, max(enough, default=found.eta)
    return np.array([[eta, *_covers(problem, eta, _truth(MEDIAN)[1], seed)] for eta in rates])


def median(run: Run) -> Iterator[Finding]:
    for n, published in (50, ("0.99", "0.19", "92.5%", "94.5%")), (400, ("similar",) * 4):
        results = run(f"n = {n}", partial(_median_once, n))
        eta, intercept, slope = results[:, 0].T
        yield mean(f"n = {n}: mean η", eta, published[0])
        yield spread(f"n = {n}: sd of η", eta, published[1])
        yield share(f"n = {n}: coverage of the intercept", intercept, published[2])
        yield share(f"n = {n}: coverage of the slope", slope, published[3])
        yield mean(
            f"n = {n}: mean η, matching the average coverage", results[:, 1, 0], published[0]
        )


def _regions_once(n: int, seed: int) -> list[float]:
    problem = _drawn(MEDIAN, n, seed)
    eta = calibrate(problem, Flat(), seed=seed).eta
    draws = sample(problem, Flat(), eta, seed=seed).flat
    credible, resampled = ellipse(draws), ellipse(bootstrap(problem, 1000, seed))
    densest = density_region(density_grid(problem, Flat(), eta, around=draws))
    at_one = ellipse(sample(problem, Flat(), 1.0, seed=seed).flat)
    losses = problem.total_loss(draws)
    # The printed set has density below the 0.95 quantile, so loss above the 0.05 quantile.
    printed_holds = minimise(problem).total_loss >= np.quantile(losses, 0.05)
    areas = np.array([densest.area, resampled.area]) / credible.area
    return [*areas, resampled.area / at_one.area, float(printed_holds)]


def regions(run: Run) -> Iterator[Finding]:
    for n in REGION_SIZES:
        densest, resampled, at_one, printed = run(f"n = {n}", partial(_regions_once, n)).T
        yield mean(f"n = {n}: area of density region ÷ credible ellipse", densest, "similar")
        yield mean(f"n = {n}: area of bootstrap ÷ credible ellipse", resampled, "a little over 1")
        yield mean(f"n = {n}: the same at η = 1", at_one)
    yield share("density region, as printed, holds the estimate", printed)


def _hinge_once(n: int, seed: int) -> list[float]:
    problem = _drawn(HINGE, n, seed)
    eta, theta = calibrate(problem, Flat(), seed=seed, target=1).eta, _truth(HINGE)[1]
    slopes = np.array([theta, [1.0, -1.0]])
    return [
        eta,
        *_covers(problem, eta, slopes, seed)[:, 1],
        _covers(problem, _PRINTED_HINGE[n], theta, seed)[1],
    ]


def hinge(run: Run) -> Iterator[Finding]:
    yield Finding("slope that minimises the risk", _truth(HINGE)[1][1], published="−1")
    for name, rate in zip(("intercept", "slope"), _limit(HINGE).matching_rates, strict=True):
        yield Finding(f"η that calibrates the {name} in the limit", rate)
    for n, printed in _PRINTED_HINGE.items():
        eta, covers, covers_printed, at_printed = run(f"n = {n}", partial(_hinge_once, n)).T
        yield mean(f"n = {n}: mean η", eta, f"{printed}")
        yield spread(f"n = {n}: sd of η", eta, "0.05" if n == 400 else "")
        yield share(f"n = {n}: coverage of the slope", covers, "about 99%")
        yield share(f"n = {n}: the same at η = {printed}", at_printed, "about 99%")
        yield share(f"n = {n}: intervals that hold −1", covers_printed)


def _curve_once(seed: int) -> Array:
    """A row for each run: the hold-out error of its mean curve, and whether it mixed."""
    problem, (truth, _) = _drawn(CURVE, 100, seed), _truth(CURVE)
    runs = (
        sample(problem, SPLINE_PRIOR, 1.0, seed=seed),
        sample(problem, SPLINE_PRIOR, 2.0, seed=seed),
        sample(problem, SPLINE_PRIOR, 1.0, seed=seed, random_walk=0.05),
    )
    return np.array([[truth.hold_out_error(each.mean), each.mixed] for each in runs])


def mcid_curve(run: Run) -> Iterator[Finding]:
    errors, mixed = run("n = 100", _curve_once).T
    yield Finding("true curve", _truth(CURVE)[0].curve_error, 0.0, "13%", True)
    yield mean("posterior mean, η = 1", errors[0], "16%", True)
    yield share("    runs that mixed", mixed[0])
    yield mean("posterior mean, η = 2", errors[1], is_share=True)
    yield mean("short random walk, η = 1", errors[2], "16%", True)
    yield share("    runs that mixed", mixed[2])


def _surface_once(seed: int) -> list[float]:
    posterior = sample(_drawn(SURFACE, 1000, seed), SPLINE_PRIOR, 1.0, seed=seed)
    return [float(_truth(SURFACE)[0].hold_out_error(posterior.mean)), posterior.mixed]


def mcid_surface(run: Run) -> Iterator[Finding]:
    errors, mixed = run("n = 1,000", _surface_once).T
    yield Finding("true surface", _truth(SURFACE)[0].curve_error, 0.0, "23%", True)
    yield mean("posterior mean, η = 1", errors, "24%", True)
    yield share("    runs that mixed", mixed)


def _centre_once(eta: float, seed: int) -> list[float]:
    """How far the estimate and the posterior mean lie from the truth."""
    experiment = Experiment(OneSample(), Squared(), Constant())
    problem, theta = _drawn(experiment, 50, seed), _truth(experiment)[1]
    centres = minimise(problem).theta, sample(problem, Flat(), eta, seed=seed).mean
    return [float(centre[0] - theta[0]) for centre in centres]


def _quantile_targeted(slope: float) -> float:
    """The quantile of a normal sample that minimises ½|θ − y| + slope·θ."""
    y = ndtri((np.arange(20_000) + 0.5) / 20_000)
    best = minimize_scalar(lambda t: np.abs(t - y).mean() / 2 + slope * t, bounds=(-4, 4))
    return float(ndtr(best.x))


def formulas(run: Run) -> Iterator[Finding]:
    estimate, centre = run("centre", partial(_centre_once, 0.25)).T
    slope = float(estimate @ centre / (estimate @ estimate))
    error = np.sqrt(np.mean((centre - slope * estimate) ** 2) / np.sum(estimate**2))
    yield Finding("weight of θ̂ in the posterior's centre at η = 0.25", slope, error, "0.25")
    limit = _limit(MEDIAN)
    oracle = float(limit.matching_rates.min())
    yield Finding("median regression: γ in Σ = γV⁻¹", 1 / oracle, published="1.25")
    yield Finding("median regression: oracle η", oracle, published=f"{_PRINTED_ORACLE}")
    coverage = limit.coverage(_PRINTED_ORACLE, 0.95).min()
    yield Finding(f"limiting coverage at η = {_PRINTED_ORACLE}", coverage, 0.0, "95%", True)
    yield Finding(
        "quantile that (52) targets at τ = 0.75", _quantile_targeted(1 - 0.75), published="0.75"
    )
    yield Finding("    with ½ − τ in place of 1 − τ", _quantile_targeted(0.5 - 0.75))
