"""Reading tables of answers, and writing results."""
