"""`stand bench`: the shop's CPU time per request, as a multiple of a bare FastAPI route."""
