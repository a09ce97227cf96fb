"""The language and translation models that test a tokenizer."""
