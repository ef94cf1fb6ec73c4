"""A desk's server: the live page and the JSON API, as a thin skin over a `LiveRun`."""
