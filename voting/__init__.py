"""Panels, invitations, rounds, ballots and frozen results."""
