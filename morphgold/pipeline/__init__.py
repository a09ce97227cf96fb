"""The workspace, and the loops that run several stages."""
