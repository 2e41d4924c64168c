"""The panel: its experts, their invitations and their mail."""
