"""Writing the gold out."""
