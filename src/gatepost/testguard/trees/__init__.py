"""The states of a project that a review compares: a commit, the disk, or a session's baseline."""
