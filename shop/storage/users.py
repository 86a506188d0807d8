"""User accounts and their password hashes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import bcrypt

from shop.domain.errors import EmailAlreadyRegisteredError, InvalidCredentialsError
from shop.storage.database import Database

MAX_PASSWORD_BYTES = 72  # bcrypt's input limit


class UserRepository:
    def __init__(self, database: Database) -> None:
        self._database = database
        # A hash takes about 0.25 s of CPU, so it runs off the event loop, with no connection held.
        self._hash_executor = ThreadPoolExecutor(2, "bcrypt")

    async def create_user(self, email: str, password: bytes, bcrypt_rounds: int) -> int:
        """Return the new user's id."""
        password_hash = await self._hash_password(password, bcrypt_rounds)
        async with self._database.acquire_connection() as connection:
            user_id: int | None = await connection.fetchval(
                "INSERT INTO users (email, password_hash) VALUES ($1, $2)"
                " ON CONFLICT (email) DO NOTHING RETURNING id",
                email,
                password_hash,
            )
        if user_id is None:
            raise EmailAlreadyRegisteredError
        return user_id

    async def authenticate_user(self, email: str, password: bytes, bcrypt_rounds: int) -> int:
        """Return the user's id. Rehash the password if its stored cost is not `bcrypt_rounds`."""
        async with self._database.acquire_connection() as connection:
            user = await connection.fetchrow(
                "SELECT id, password_hash FROM users WHERE email = $1", email
            )
        if user is None or not await self._verify_password(password, user["password_hash"]):
            raise InvalidCredentialsError
        if int(user["password_hash"].split("$")[2]) != bcrypt_rounds:
            password_hash = await self._hash_password(password, bcrypt_rounds)
            async with self._database.acquire_connection() as connection:
                await connection.execute(
                    "UPDATE users SET password_hash = $1 WHERE id = $2", password_hash, user["id"]
                )
        return int(user["id"])

    async def _hash_password(self, password: bytes, rounds: int) -> str:
        password_hash = await asyncio.get_running_loop().run_in_executor(
            self._hash_executor, bcrypt.hashpw, password, bcrypt.gensalt(rounds)
        )
        return password_hash.decode()

    async def _verify_password(self, password: bytes, password_hash: str) -> bool:
        if len(password) > MAX_PASSWORD_BYTES:
            return False
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._hash_executor, bcrypt.checkpw, password, password_hash.encode()
            )
        except ValueError:  # the row was edited manually and holds no bcrypt hash
            return False
