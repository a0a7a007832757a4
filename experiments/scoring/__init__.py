"""What the scores are fitted to and checked against: human ratings, and cheats."""
