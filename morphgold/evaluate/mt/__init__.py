"""The evaluation of a translation model."""
