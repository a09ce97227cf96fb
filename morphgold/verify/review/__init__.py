"""Review by people: tasks, their answers, and what the answers show."""
