"""Lessons: Markdown files that set the controls step by step. docs/teaching.md gives the format."""
