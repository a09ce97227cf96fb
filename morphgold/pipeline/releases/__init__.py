"""Creating, pushing and pulling releases."""
