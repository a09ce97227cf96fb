"""Lexicon formats. Each module tells its format by content, and reads it row by row."""
