"""The shop service. Start reading at app.py, or at checkout/in_transaction.py.

Each layer imports only from the layers below it:

    app.py                         composition root
    api/  worker/  lifecycle.py    HTTP routes; background jobs; startup and shutdown
    backends.py                    the clients that the shop and its worker share
    implementations.py             which implementation of each replaceable pattern is used
    checkout/  catalogue/          business flows
    payments/                      the payment client and its resilience pipeline
    storage/                       PostgreSQL and Redis
    telemetry/                     the patterns' metrics, log fields and span events
    patterns/                      algorithms only
    domain/                        orders, buyer classes and errors
"""
