"""What the user has set up, as immutable values, and the edits between them."""
