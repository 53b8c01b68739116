"""Makes the students' notebooks from the solutions, and packs them."""
