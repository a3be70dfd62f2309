"""Ways in. A front end only translates, and says who can read a place."""
