"""From cases to opinions."""
