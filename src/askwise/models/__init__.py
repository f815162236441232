"""Models of answers, and the file that holds one."""
