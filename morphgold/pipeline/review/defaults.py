"""Defaults that the methods and the commands share."""

SYNC_SECONDS = 30.0
AUDIT_SIZE = 100
