"""Hand signs and body actions that nobody has recorded, as keypoints. In shapes, T is frames and J is joints."""
