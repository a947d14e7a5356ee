"""What is drawn over the characters. Start at `hud`, which lays out a session's widgets on a `draw_list`.

The widgets are `debug_panel`, `timeline`, `rewind` and `help`, and a live scene has a `scoreboard`. `painter` renders
the draw list. `debug_draw` makes the lines that lie in the world, such as trajectories and footprints.
"""
