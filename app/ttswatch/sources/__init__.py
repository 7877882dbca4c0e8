"""Where bytes come from. Everything is read as a file."""

SIGNALLED = 128  # a shell reports a child's signal as this plus its number
