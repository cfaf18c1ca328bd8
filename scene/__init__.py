"""All reading and writing of Blender data, through one interface over objects and pose bones."""
