"""Defaults that the methods and the command share."""

from morphgold.morphology.analysis import Depth

DEPTH = Depth.FULL
