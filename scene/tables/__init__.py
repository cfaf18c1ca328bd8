"""Export and import tables of poses."""
