"""Measuring controllers, and the three report pages.

`results` measures, `figures` defines what it finds, and `table` prints it. The pages are `comparison` (controllers),
`clips` (a data set, with `unused`) and `lineage` (evolution). All three are made of `page` and `plots`.
"""
