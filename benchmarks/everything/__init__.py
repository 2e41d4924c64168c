"""Times every page, API route, job, command and public function. `__main__` describes the method."""
