"""Simulation studies: many data sets, one result from each."""

from gibbs_core.studies.runner import replicate

__all__ = ["replicate"]
