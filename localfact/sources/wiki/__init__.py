"""The forms of Wikipedia other than MediaWiki XML."""
