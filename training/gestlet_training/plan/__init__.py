"""Every guess that training makes about a user's data."""
