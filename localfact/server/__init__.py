"""The checks over HTTP. docs/server.md describes the routes and what guards them."""
