"""The page for the projector: a small server on the instructor's machine, for both back ends."""
