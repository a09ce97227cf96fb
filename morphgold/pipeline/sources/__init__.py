"""Corpora, lexicons, parallel text and the releases of others."""
