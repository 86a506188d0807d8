"""The HTTP server, its limits and access control, and the HTTP client."""
