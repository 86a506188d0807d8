"""The history of deploys and configuration changes: its store, its routes and its chart marks."""
