"""What stands between a connection and a route."""
