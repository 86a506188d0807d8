"""A hosted class: one stand for each team, a common incident, a scoreboard and the results."""
