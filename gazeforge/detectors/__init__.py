"""Event detectors: the interface, the features and the built-in models."""
