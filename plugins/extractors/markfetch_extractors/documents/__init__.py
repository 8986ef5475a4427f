"""Conversion of PDF, Office and data files, which the plugins beside this package share."""
