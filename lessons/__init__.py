"""The course: one Markdown file a lesson."""
