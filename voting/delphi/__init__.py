"""What happens between rounds: feedback, moderation and changes to the items."""
