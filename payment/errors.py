"""The provider's errors. A request that ends in one of them has charged nothing."""

from servicekit.errors import ServiceError


class ProviderError(ServiceError):
    status, detail = 500, "provider error"


class InvalidApiKeyError(ServiceError):
    status, detail = 401, "invalid api key"


class DeclinedError(ServiceError):
    status, detail = 402, "declined"


class OrderVoidedError(ServiceError):
    status, detail = 409, "order voided"


class KeyReusedError(ServiceError):
    status, detail = 422, "idempotency key was used for another payment"


class OverCapacityError(ServiceError):
    status, detail = 503, "over capacity"


class DeadlineExpiredError(ServiceError):
    status, detail = 504, "deadline expired"


class ClientDisconnectedError(ServiceError):
    status, detail = 499, "caller left"  # nginx's status for this; only logs and metrics see it


class ChargeNotFoundError(ServiceError):
    status, detail = 404, "charge not found"
