"""Training, scoring and publishing tokenizers."""
