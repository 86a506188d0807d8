"""Placing and settling orders. Start at service.py; each checkout mode has its own module."""
