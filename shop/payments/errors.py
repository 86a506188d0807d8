"""How a call to the payment provider can fail."""

from shop.patterns.retry import CallFailedError


class PaymentError(CallFailedError):
    status, detail = 502, "payment failed"
    is_outcome_unknown = False  # True: the provider may have charged the buyer


class PaymentConnectError(PaymentError):
    """No connection could be opened, so the request was not sent."""


class PaymentResponseLostError(PaymentError):
    """The connection broke, here or behind a proxy, after the request may have arrived."""

    is_outcome_unknown = True


class PaymentTimeoutError(PaymentError):
    status, detail = 504, "payment timeout"
    is_outcome_unknown = True


class PaymentRejectedError(PaymentError):
    """A 4xx response. A retry would get the same one."""

    is_transient = False


class PaymentDeclinedError(PaymentRejectedError):
    status, detail = 402, "payment declined"
