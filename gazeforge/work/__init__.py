"""Long work: spreading it over cores or a cluster, and telling how long it will take."""
