"""Following a game's own `body`. `following` bends the motion to it, and `jumping` times a jump or a fall."""
