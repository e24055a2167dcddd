"""Business and personal applications."""
