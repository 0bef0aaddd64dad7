"""The Lund2013 corpus: fetching its pinned files, and reading them."""
