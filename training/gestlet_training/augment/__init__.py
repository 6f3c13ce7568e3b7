"""Makes training streams: gestures among rest, returns, false starts and other movement."""
