"""Finding a way across a scene, step by step and in a style; and learning a style from demonstrations."""
