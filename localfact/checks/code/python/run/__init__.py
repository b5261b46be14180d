"""Running the program in the sandbox, with one file for each kind of evidence."""
