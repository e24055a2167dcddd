"""Carrying on with a headless session that has ended, once its requests are answered."""
