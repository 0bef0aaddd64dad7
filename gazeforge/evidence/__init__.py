"""Frozen evidence: its formats, its fingerprints and its verification."""
