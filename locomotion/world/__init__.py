"""Where characters walk: the `ground` as heights, `terrain` to make or read it, and `obstacles` that deflect."""
