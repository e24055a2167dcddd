"""Circuit breakers, which stop a session that has gone wrong."""
