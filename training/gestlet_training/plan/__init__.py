"""Every guess that training makes about a user's data. `planner.make_plan` returns them as one record."""
