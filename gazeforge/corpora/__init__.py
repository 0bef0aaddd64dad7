"""Labelled recordings, from wherever they come, as one `Corpus` type."""
