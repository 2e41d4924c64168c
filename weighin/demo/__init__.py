"""What `serve --demo` shows. Every person, ballot, case and outcome in it is simulated."""
