"""Tool calls that are no shell commands: the hosts' own tools, tools known by name, and patches."""
