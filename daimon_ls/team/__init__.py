"""Projects, scope, routing, sync and status."""
