"""A machine's side of team mode: the server answers its asks, and keeps its receipts."""
