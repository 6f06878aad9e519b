"""The objects that public calls return. `summaries` says how they print, and `report` makes pages of them."""
