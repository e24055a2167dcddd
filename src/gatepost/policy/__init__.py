"""The policy file, zones, the floor and rules: from effects to a decision."""
