"""Defaults that `Workspace` and the commands share."""

RECIPE = "empty"
