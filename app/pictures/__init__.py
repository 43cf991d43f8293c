"""Figures and parts of figures that several views share."""

from gibbs_lab.pictures.data import data_figure

__all__ = ["data_figure"]
