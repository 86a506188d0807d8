"""Stage 1: compare the student's class with its task, event by event, on a fake clock.

`process` starts a subprocess, which runs `__main__`. The student's code runs only there.
"""
