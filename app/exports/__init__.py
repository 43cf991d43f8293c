"""Results as files: images, tables, a report and a script."""
