"""The JSON API. It calls the same actions and queries as the pages."""
