"""Tool calls that are no shell commands: tools known by name, and patches."""
