"""The evaluations of a language model."""
