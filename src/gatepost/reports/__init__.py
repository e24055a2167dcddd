"""Reports for people: the analysis of agents' transcripts, and the daily report."""
