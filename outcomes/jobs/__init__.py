"""Background jobs: progress, cancelling, and recovery after a worker dies."""
