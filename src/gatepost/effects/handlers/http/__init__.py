"""HTTP requests, and the clients that send them, such as `curl`."""
