"""The credible sets that GPC can calibrate, and how far a point lies from each one's centre.

That distance is a *strain*: 0 at the centre and 1 on the boundary, so a set covers a point whose
strain is at most 1. Strain grows about as √η, which lets a few values of η stand for all.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from gibbs_core.arrays import Array
from gibbs_core.regions import ellipse, intervals, simultaneous_band

#: A coordinate's index, "joint" or "band".
Target = int | str

MOST_STRAIN = 1e3


@dataclass(frozen=True, eq=False)
class CredibleSets:
    level: float
    targets: tuple[Target, ...]
    #: The features at the points where a band is checked.
    band: Array | None = None

    @property
    def coordinates(self) -> list[int]:
        """The targets that are intervals. They come first."""
        return [target for target in self.targets if isinstance(target, int)]

    @property
    def has_regions(self) -> bool:
        return len(self.coordinates) < len(self.targets)

    def strains(self, draws: Array, thetas: Array) -> Array:
        """(k, targets): the strain of each of `thetas` in the sets made from `draws`."""
        chosen = self.coordinates
        lower, upper = intervals(draws[:, chosen], self.level).T
        within = _between(thetas[:, chosen], lower, upper)
        return np.hstack([within, self.region_strains(draws, thetas)])

    def region_strains(self, draws: Array, thetas: Array) -> Array:
        """The columns of `strains` that are not intervals."""
        columns = [np.empty((len(thetas), 0))]
        for target in self.targets[len(self.coordinates) :]:
            if target == "joint":
                region = ellipse(draws, self.level)
                columns.append(region.distances(thetas) / region.radius)
            elif self.band is not None:
                lower, upper = simultaneous_band(draws @ self.band.T, self.level)
                columns.append(_between(thetas @ self.band.T, lower, upper).max(axis=1))
        return np.column_stack(columns)

    def tail_strains(self, below: Array) -> Array:
        """The strain in an equal-tailed interval of a point with the mass `below` under it."""
        return np.abs(ndtri(np.clip(below, 1e-12, 1 - 1e-12))) / ndtri((1 + self.level) / 2)


def thinned_band(features: Array) -> Array:
    """Enough of a curve's points to show every bend that its coefficients allow."""
    rows = np.linspace(0, len(features) - 1, 4 * features.shape[1] + 8)
    return features[np.unique(rows.round().astype(int))]


def _between(values: Array, lower: Array, upper: Array) -> Array:
    gaps = np.abs(2 * values - lower - upper)
    return gaps / np.maximum(upper - lower, gaps / MOST_STRAIN + np.finfo(float).tiny)
