"""The site, plus a view that does one small transaction: past all middleware, or through it."""
