"""`stand lessons`: the scripts and starting states that the published lessons assume."""
