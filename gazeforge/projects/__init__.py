"""DVC projects: their stages, making one for a lab, and the demo."""
