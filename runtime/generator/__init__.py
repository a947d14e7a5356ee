"""Turns the step's kernels into C99. `python -m runtime.generator` writes the headers and builds what is made of them.

It takes this much of Python, and refuses the rest by file and line:

- Functions whose parameters and result are annotated with `float`, `Double`, `int`, `bool`, `Vec`, `Quat`, a named
  tuple, a record, or `Items`. Arguments are given by position.
- Assignment, also of several values at once; `if`, `while`, `for` over a `range` of one or two numbers, `return`,
  `break` and `continue`. A variable keeps the type of its first value or its annotation, and ends with its block.
- Arithmetic, comparisons, `and`, `or`, `not` and `a if b else c`, with no truth in numbers. `%` needs a real number.
- `abs`, `min`, `max`, `int`, `len` of a record's field, the `math` functions in `expressions`, and other parts.
  A call that changes a record must be a statement, or all of a value, as C may evaluate parts in any order.
- A module's constants: numbers, vectors and quaternions.

A real constant takes the precision of what it meets. `expressions` and `functions` translate, `declarations` writes
the types and constants, and `headers` says what the runtime needs.
"""
