"""`mode = "smart"`: a second model reviews what the default rules would ask a person about."""
