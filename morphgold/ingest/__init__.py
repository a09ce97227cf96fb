"""Reading corpora and lexicons into the store."""
