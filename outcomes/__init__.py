"""Data sets, follow-up of assessments, and runs with their background jobs."""
