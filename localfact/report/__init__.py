"""What is made of finished results: factuality, distributions, the leaderboard, and the pages that show them."""
