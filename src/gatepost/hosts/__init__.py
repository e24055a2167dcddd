"""One adapter for each coding agent, the hook that serves them, and their setup."""
