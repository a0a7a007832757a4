"""Text style transfer without parallel data."""
