"""The stored data as a whole: its schema, its backups and their way back."""
