"""`stand storm`: run the same sequence of faults against each preset, and score the results."""
