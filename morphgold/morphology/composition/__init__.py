"""Carrying what is known of a stem or a morpheme into every word that is built on it."""
