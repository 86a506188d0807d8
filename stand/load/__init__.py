"""The load generator: arrival schedules, buyers, visits and their statistics."""
