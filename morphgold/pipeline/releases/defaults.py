"""Defaults that the methods and the commands share."""

PULLED_NAME = "release"
SEGMENTER = True
