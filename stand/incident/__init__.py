"""Blind incidents: traffic and a hidden fault. The console runs them; start at `manager.py`."""
