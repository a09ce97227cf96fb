"""Having an LLM check predictions."""
