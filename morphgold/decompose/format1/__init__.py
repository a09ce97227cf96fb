"""Segmenters that were saved in format 1, which go on giving the results that they gave."""
