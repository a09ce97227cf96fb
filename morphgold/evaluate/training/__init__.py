"""Training language and translation models, on a CPU, a GPU or many."""
