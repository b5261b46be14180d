"""Readers that turn dumps into documents, one module a format."""
