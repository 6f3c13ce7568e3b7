"""The graphs that match a live stream against taught examples, as torch modules. They have no trained weights.

`describe` turns a tick's points into features, `learn` turns an example's features into keys, and `match` follows
every example through the stream. docs/teaching-hosts.md says how a host calls them.

A figure has two *sides*: two hands, or the two halves of a body. Lengths are in palms, and times in ticks.
"""
