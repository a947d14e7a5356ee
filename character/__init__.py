"""What every controller shares: commands, the world, the trajectory, foot locking and drivers."""
