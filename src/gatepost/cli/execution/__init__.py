"""Running a command that the gate has let through."""
