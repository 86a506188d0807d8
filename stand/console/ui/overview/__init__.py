"""The overview page: the guide, the service map and the live charts."""
