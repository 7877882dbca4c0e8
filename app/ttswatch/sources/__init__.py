"""Where bytes come from. Everything is read as a file."""
