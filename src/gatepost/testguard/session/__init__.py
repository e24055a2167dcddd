"""The guard over one session: a baseline at its start, a review at each stop, and overrides."""
