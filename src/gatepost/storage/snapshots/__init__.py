"""Snapshots of projects, the journal of what changed between them, and the ways back."""
