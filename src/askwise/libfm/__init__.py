"""What libFM's command line does, on askwise's engine."""
