"""Getting papers: venue lists, OpenReview and arXiv."""
