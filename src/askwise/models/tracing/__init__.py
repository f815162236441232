"""Models of people who learn between answers."""
