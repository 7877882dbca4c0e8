"""Training logs as typed events: bytes in, events out. No files, threads, clock or UI."""
