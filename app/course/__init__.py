"""The course: reading and checking lesson files, the player, grading and the static export."""
