"""Errors that several layers use. A pattern defines its own errors in its own module."""

from servicekit.errors import ServiceError


class InvalidCredentialsError(ServiceError):
    status, detail = 401, "invalid credentials"


class EmailAlreadyRegisteredError(ServiceError):
    status, detail = 409, "email already registered"


class ProductNotFoundError(ServiceError):
    status, detail = 404, "product not found"


class OrderNotFoundError(ServiceError):
    status, detail = 404, "order not found"


class CartEmptyError(ServiceError):
    status, detail = 400, "cart is empty"


class InsufficientStockError(ServiceError):
    status, detail = 409, "not enough stock"


class StorageError(ServiceError):
    """PostgreSQL or Redis could not complete an operation. See storage/errors.py."""


class DatabaseError(StorageError):
    detail = "database unavailable"


class PoolTimeoutError(DatabaseError):
    detail = "database pool timeout"


class CommitUnknownError(DatabaseError):
    """COMMIT was not acknowledged, so the transaction may or may not have been applied."""


class RedisUnavailableError(StorageError):
    detail = "redis unavailable"
