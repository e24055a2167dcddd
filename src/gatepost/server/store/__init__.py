"""A team's requests and receipts, on SQLite or PostgreSQL."""
