"""Item response theory on bare arrays."""
