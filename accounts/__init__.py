"""Users, sign-in and the audit trail."""
