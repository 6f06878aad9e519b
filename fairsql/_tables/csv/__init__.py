"""Read CSV files as people save them.

`layout` finds the separator and the header, and `scanning` builds a query that gives every cell as text. `profiles`
counts each column's cells by their shape, such as "whole" or "day first", and `column_types` chooses a type from those
counts. The cells of a workbook go through the same steps.
"""
