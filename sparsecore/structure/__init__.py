"""Learn the weight of each group from many tasks (Shervashidze and Bach, 2015)."""
