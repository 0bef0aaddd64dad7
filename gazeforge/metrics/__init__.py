"""Agreement between two labellings, sample by sample and event by event."""
