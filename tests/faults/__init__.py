"""Stories in which something breaks under the real process."""
