"""LaTeX to compact LaTeX. Nothing is compiled or run."""
