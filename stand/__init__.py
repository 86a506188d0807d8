"""The `stand` command: runs the stand, and reaches its services over HTTP as a student does."""
