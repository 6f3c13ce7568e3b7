"""What leaves Gestlet: files, progress, and pictures in a window or a video."""
