"""The editor for a checklist's one editable set of items."""
