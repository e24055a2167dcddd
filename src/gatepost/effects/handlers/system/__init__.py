"""Administration of the operating system, its disks and its hardware."""
