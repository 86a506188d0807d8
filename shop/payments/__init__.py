"""The payment provider's HTTP client, and the resilience pipeline around it."""
