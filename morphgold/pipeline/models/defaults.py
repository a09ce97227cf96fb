"""Defaults that the methods and the commands share."""

PRESET = "cpu"
SEED = 0
SEEDS = 1
BUDGET = "steps"
BEAM = 5
FINE_TUNING_EPOCHS = 20
FINE_TUNING_RATE = 1e-5
