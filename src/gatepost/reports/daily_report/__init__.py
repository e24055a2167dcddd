"""The morning report: what happened while you were away, and what to do next."""
