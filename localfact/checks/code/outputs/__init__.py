"""The outputs that a response claims, in any language: where they stand, and whether a run bears them out."""
