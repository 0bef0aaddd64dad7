"""Gaze samples: trials, labels, rates, geometry, resampling and noise."""
