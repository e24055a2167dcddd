"""The daily report: a period's activity, and what needs a person."""
