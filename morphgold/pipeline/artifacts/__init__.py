"""What was built, whether it is stale, and which files may be replaced."""
