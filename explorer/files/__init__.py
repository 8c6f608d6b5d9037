"""Tables in; documents in and out."""
