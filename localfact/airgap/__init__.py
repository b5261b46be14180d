"""Carrying localfact to a machine with no network, and telling whether it is fit to work there."""
