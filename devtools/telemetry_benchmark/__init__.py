"""The embedded store's benchmark, and the synthetic traffic that it shares with the tests."""
