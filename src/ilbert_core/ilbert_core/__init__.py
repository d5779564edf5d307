"""The vocabulary of ilbert: tasks, tracks, the world model, conditions, skills, and their files."""
