"""Who belongs to a checklist, and how they are invited."""
