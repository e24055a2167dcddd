"""The gate for Python agents. Its public names are in `gatepost` itself."""
