"""Turn a table of draws into a trace."""

from .columns import Table, is_table
from .draws import chain_order
from .reading import from_table, table_groups

__all__ = ["Table", "chain_order", "from_table", "is_table", "table_groups"]
