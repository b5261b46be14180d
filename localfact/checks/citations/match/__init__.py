"""Finding the cited work in the catalogues, and comparing each field with it."""
