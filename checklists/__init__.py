"""Checklists, their members, drafts, scorecards and assessments."""
