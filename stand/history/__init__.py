"""Read the history of deploys and configuration changes, and revert a configuration change."""
