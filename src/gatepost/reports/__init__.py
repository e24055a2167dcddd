"""Why agents got stuck, and what to change: readers of their transcripts, diagnoses and fixes."""
