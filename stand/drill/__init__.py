"""Drills: experiments in YAML files that predict, measure and give a verdict. Start at `run.py`."""
