"""People, robots, teams, roles and tokens."""
