"""Run the shop with a student's implementation of one pattern, for `stand exercise check`.

    request.py     the file in RUN_DIR that holds the code; no HTTP route can write or load it
    app.py         the shop with that code, in one process
    adapters.py    from the small interface of each exercise to the shop's Protocol
    watchdog.py    ends the process when the code fails or the check is abandoned

A start consumes the request, so the process that the runner starts next is a normal shop.
"""
