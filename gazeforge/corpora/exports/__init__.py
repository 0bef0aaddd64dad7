"""From trackers' exports and annotators' interval tables to the canonical table."""
