"""Files of motion: `download`, `conversion`, and writing a clip (`writing`) or what a controller did (`recording`)."""
