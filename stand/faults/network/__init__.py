"""Faults between the shop and the payment provider."""
