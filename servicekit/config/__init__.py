"""Settings, and the knobs that change while a service runs."""
