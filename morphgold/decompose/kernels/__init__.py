"""The compiled part of the tagger. A change to any file here compiles them all again."""
