"""Releases: the gold, frozen as a dataset."""
