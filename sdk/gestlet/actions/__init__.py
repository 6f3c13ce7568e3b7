"""Sends events to commands, keys, webhooks and MQTT brokers, as a settings file asks."""
