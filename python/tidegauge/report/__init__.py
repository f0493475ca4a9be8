"""The HTML report: `cards` decides what is shown, and `page` writes it."""
