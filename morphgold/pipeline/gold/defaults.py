"""Defaults that the settings, the methods and the commands share."""

from morphgold.morphology.analysis import Depth, Status, Tier

MIN_TIER = Tier.PREDICTED
MIN_COUNT = 0
CORRECTION_DEPTH = Depth.FULL
CORRECTION_STATUS = Status.VALID
