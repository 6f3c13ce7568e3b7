"""Shows and saves what a recognizer sees. Drawing needs the [camera] extra."""
