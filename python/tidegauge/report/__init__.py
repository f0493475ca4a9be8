"""The HTML report: `results` decides what is shown, and `page` writes it."""
