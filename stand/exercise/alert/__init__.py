"""The grader of the alert rule: a temporary Prometheus evaluates it on prepared series."""
