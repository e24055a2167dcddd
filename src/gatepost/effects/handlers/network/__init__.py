"""Network configuration, network servers and messaging."""
