"""What stops a session that has gone wrong."""
