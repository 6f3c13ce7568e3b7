"""The models that training picks by itself, for video and for keypoints."""
