"""Experiments that check the model, through the command line alone."""
