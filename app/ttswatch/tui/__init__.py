"""The dashboard. The only part that knows Textual."""
