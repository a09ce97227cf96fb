"""A trained segmenter in other people's programs, without a workspace."""
