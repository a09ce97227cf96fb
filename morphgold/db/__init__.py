"""The SQL store. All SQL lives in this package."""
