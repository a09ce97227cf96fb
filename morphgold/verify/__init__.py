"""Checking proposed analyses."""
