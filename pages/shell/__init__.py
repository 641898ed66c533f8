"""What surrounds every page: links, lessons, the limits of a shared room, progress, exports, and showing a view."""
