"""Numba loops over blocks of draws, one row a parameter. They know nothing of xarray."""
