"""Grafana's dashboards as Python. `python -m devtools.dashboards` writes their JSON."""
