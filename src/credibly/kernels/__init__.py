"""Numba loops over blocks of draws, one row a parameter. They know nothing of xarray.

Numba's cache misses edits to a callee in another file, so a kernel calls only its own file's.
"""
