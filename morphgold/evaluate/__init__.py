"""Scoring segmenters, tokenizers and models."""
