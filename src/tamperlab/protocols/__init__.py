"""How a judge is asked, and what counts as right."""
