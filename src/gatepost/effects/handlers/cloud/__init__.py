"""Cloud providers, clusters, hosting and infrastructure tools."""
