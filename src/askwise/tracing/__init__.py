"""Knowledge tracing on bare arrays."""
