"""Statistical primitives on counts: each row stands for `n` cases, `events` of which had the event."""
