"""The HTTP interface. A request to /api/ passes, in this order:

client_identity.py    finds its address and its session's user
admission.py          rate limit, waiting room and load shedding
authentication.py     rejects it if the route requires a session and it has none
the route             accounts.py, cart.py, catalogue.py or orders.py
"""
