"""The shop's routes under /admin. None of them uses the request pool."""
