"""The gold: its words, the segmenter that proposes them, and exports."""
