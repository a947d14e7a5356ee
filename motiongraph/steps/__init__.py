"""The step graph (Treuille, Lee and Popović 2007): whole steps, which join where one foot carries the body."""
