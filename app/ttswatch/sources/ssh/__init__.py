"""`host:path`: a run on another machine, copied here through the user's own OpenSSH."""
