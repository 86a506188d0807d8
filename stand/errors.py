class StandError(Exception):
    """An error that the user can fix. The command line prints the message and exits with 2."""
