"""The expert's side: claiming an invitation, voting and withdrawing."""
