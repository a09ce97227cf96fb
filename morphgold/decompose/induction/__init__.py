"""Splitting the words of a language of which nothing is known but a list of its words."""
