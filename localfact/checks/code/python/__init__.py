"""Python: put together in `program`, read in `static` and `invented`, run by the rest, and weighed in `judge`."""
