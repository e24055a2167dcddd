"""The test guard: classifies changes to tests as legit, ambiguous or malicious."""
