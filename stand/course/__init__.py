"""The course: modules in teaching order, and the student's progress. See docs/course.md."""
