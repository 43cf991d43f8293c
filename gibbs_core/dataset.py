"""Observations with the words that name them."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from gibbs_core.arrays import Array


class Response(Enum):
    """What a row holds, which decides the losses that apply."""

    NUMBER = "a numeric response"
    CLASS = "two classes"
    SCORED_CLASS = "two classes and a score"


@dataclass(frozen=True, eq=False)
class Dataset:
    """`y` (n,) is numeric or ±1, `covariates` is (n, k) with k ≥ 0, `score` is (n,) or None."""

    y: Array
    covariates: Array
    score: Array | None = None
    y_label: str = "response y"
    covariate_labels: tuple[str, ...] = ()
    score_label: str = "score"
    #: The words for y = −1 and y = +1.
    class_labels: tuple[str, str] = ("class −1", "class +1")

    @property
    def n(self) -> int:
        return len(self.y)

    def score_as_covariate(self) -> "Dataset":
        """The same rows with the score as their first covariate, for a loss that takes no score."""
        labels = self.covariate_labels or [f"z{j + 1}" for j in range(self.covariates.shape[1])]
        return replace(
            self,
            covariates=np.c_[self.score, self.covariates],
            score=None,
            covariate_labels=(self.score_label, *labels),
        )
