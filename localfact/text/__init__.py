"""Pure functions over text: sentences, words, numbers, dates."""
