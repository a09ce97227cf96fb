"""The state of a workspace, as one HTML file."""
