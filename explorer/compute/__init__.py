"""Stages from a setup to what is drawn or reported. Any thread may call them."""
