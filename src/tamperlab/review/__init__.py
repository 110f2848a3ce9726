"""Reviewing, comparing and ranking a team's own experiment designs."""
