"""A shared world of foragers, over HTTP.

Start at `world`, the state and its file. `server` runs it in real time, and `client` sends to it and watches it.
`addresses` holds what those two agree on.
"""
