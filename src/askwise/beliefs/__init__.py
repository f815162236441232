"""What is believed about a batch of people, and what each item would tell."""
