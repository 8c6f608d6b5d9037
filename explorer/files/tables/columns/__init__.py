"""What each column is: its type, its role, and its counterpart in another file."""
