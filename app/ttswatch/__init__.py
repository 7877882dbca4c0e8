"""A live terminal monitor for text-to-speech training."""
