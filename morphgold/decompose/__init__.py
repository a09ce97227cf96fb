"""Proposing analyses: from the language pack and the corpus, and from whatever gold there is."""
