"""Labelling new recordings with a model that is fitted on the spot."""
