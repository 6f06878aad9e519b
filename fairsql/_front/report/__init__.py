"""HTML reports on a model, an audit or a search. The pages and charts are imported only when one is asked for."""
