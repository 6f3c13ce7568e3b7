"""Any frame to the upright RGB picture that the tracking models read."""

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.pixels import FrameFormat

_TO_RGB = {
    "bgr": cv2.COLOR_BGR2RGB,
    "rgba": cv2.COLOR_RGBA2RGB,
    "bgra": cv2.COLOR_BGRA2RGB,
    "gray": cv2.COLOR_GRAY2RGB,
    "luma": cv2.COLOR_GRAY2RGB,
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "nv21": cv2.COLOR_YUV2RGB_NV21,
    "i420": cv2.COLOR_YUV2RGB_I420,
}
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def upright_rgb(pixels: Array, frame_format: FrameFormat) -> Array:
    width, height = frame_format.picture_size(pixels)
    if frame_format.is_yuv and frame_format.full_range:  # OpenCV expects luma from 16 to 235
        pixels = np.concatenate([cv2.convertScaleAbs(pixels[:height], alpha=219 / 255, beta=16), pixels[height:]])
    if frame_format.pixel_format != "rgb":
        pixels = cv2.cvtColor(pixels, _TO_RGB[frame_format.pixel_format])
    pixels = pixels[:, :width]  # only now: a padded I420 frame has its chroma rows padded too
    if frame_format.rotation:
        pixels = cv2.rotate(pixels, _TURNS[frame_format.rotation])
    return np.ascontiguousarray(cv2.flip(pixels, 1) if frame_format.mirrored else pixels)
