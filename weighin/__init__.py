"""The project: settings, URLs, the console command, and what spans the apps."""
