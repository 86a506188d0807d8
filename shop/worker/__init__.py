"""The background process: queued payments and mail, refunds and reconciliation."""
