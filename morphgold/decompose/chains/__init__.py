"""A word as a chain of steps: an ending comes off a stem, and a link makes a stem of others."""
