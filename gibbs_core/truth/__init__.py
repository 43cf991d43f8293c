"""The population behind each generator: one kind of `Truth` for each kind of data and loss."""

from gibbs_core.bases import Design
from gibbs_core.losses.base import Loss, Shape
from gibbs_core.sources.base import Source
from gibbs_core.sources.numeric import NumericGenerator
from gibbs_core.sources.scored import ClassGenerator, ScoredGenerator
from gibbs_core.sources.sparse import SparseClassifier
from gibbs_core.truth.auc import AucTruth
from gibbs_core.truth.base import Truth
from gibbs_core.truth.cutoff import CutoffTruth
from gibbs_core.truth.margin import MarginTruth
from gibbs_core.truth.numeric import NumericTruth
from gibbs_core.truth.sparse import SparseTruth


def population(source: Source, loss: Loss, design: Design) -> Truth | None:
    """The truth, or None where there is no method for this kind of loss."""
    step, scored = loss.shape is Shape.STEP, loss.response is source.response
    match source:
        case NumericGenerator() if not step:
            return NumericTruth(source, loss, design)
        case SparseClassifier():
            return SparseTruth(source, loss, design)
        case ScoredGenerator() if scored and step:
            return CutoffTruth(source, loss, design)
        case ScoredGenerator() if scored:
            return None if loss.additive else AucTruth(source, loss, design)
        case ClassGenerator() if not step:
            return MarginTruth(source, loss, design)
    return None
