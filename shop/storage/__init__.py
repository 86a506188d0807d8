"""PostgreSQL and Redis: the clients, the repositories, and the storage of the patterns."""
