"""A lab's own labelled recordings, taken in under an explicit specification."""
