"""The web console: one process that polls the stand, and any number of pages that show it."""
