"""Version control and forges. Git itself is in `handlers`."""
