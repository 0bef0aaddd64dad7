"""Comparing detectors on held-out people: from cells and folds, through fits, to scores."""
