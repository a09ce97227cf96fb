"""Machine code by way of Numba, for work that is done on every byte of a corpus."""
