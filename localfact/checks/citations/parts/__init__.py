"""The parts of a citation that both stages read: authors, and volume, issue and pages."""
