"""Run releases of the shop, and replace one with another without losing a request.

    master.py     the main process: it owns the port, and starts and retires worker processes
    workers.py    the master's handle on one worker process
    server.py     a worker process: it serves one release
    overlay.py    applies a release's edits to the modules that a worker imports
    catalog.py    the releases in shop/releases/
    state.py      what is deployed, in a file that the master and the workers share

The master stays in memory, so it and its imports use only the standard library.
"""
