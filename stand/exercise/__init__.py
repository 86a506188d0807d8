"""Exercises, in which the student writes a pattern or an alert, and their graders."""
