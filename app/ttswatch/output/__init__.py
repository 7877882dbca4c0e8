"""Reports and other ways out of the program, all drawn from a snapshot."""

URLS_VARIABLE = "TTSWATCH_NOTIFY"
