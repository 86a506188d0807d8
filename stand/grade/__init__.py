"""Read a class's result files, and make the gradebook. See docs/course.md."""
