"""From bytes to content, for records and for the sources of an index alike."""
