"""What the API and the commands do with a controller of any method: training, rigging, viewing, baking, navigating."""
