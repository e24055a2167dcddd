"""Package managers, registries and release tools."""
