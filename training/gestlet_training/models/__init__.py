"""The networks. Each is an encoder that reads one step and a head that reads the steps so far."""
