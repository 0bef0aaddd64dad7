"""The analyses. Every corpus, public or a lab's own, takes the same path through them."""
