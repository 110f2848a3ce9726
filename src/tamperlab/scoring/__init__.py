"""From judgments to the leaderboard, and the studies of where judges go wrong."""
