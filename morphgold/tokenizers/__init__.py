"""Tokenizers, built from plain counts, tables and boundaries."""
