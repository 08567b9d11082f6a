"""Results to tables, JSON, CSV, Markdown, JUnit and plots."""
