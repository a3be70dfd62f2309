"""From a question to a grounded reply."""
