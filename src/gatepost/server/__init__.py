"""`gatepost serve`: the inbox for people, and the API for the machines of a team."""
