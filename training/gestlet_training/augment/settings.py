"""How often each kind of augmentation is applied. It imports nothing heavy."""

from dataclasses import dataclass, fields

from gestlet.errors import InputError


@dataclass(frozen=True, slots=True, kw_only=True)
class Augmentation:
    """Each field is a probability: 0 turns the augmentation off, and 1 always applies it.

    A higher value makes the model more robust to one thing. It also leaves fewer streams that look
    like the user's own clips.
    """

    # What a stream shows.

    video_background_chance: float = 0.28
    """A video stream is a generated scene without a gesture. Few users film what must not fire."""
    wobble_chance: float = 0.4
    """That scene is one of the user's own, turned and bent out of shape. Otherwise it is rendered."""
    idle_hand_chance: float = 0.15
    """A rendered scene shows an idle hand instead of bystanders, so that a hand alone fires nothing."""
    other_shape_chance: float = 0.3
    """Or it shows a hand that draws a shape which is none of the user's gestures."""
    keypoint_background_chance: float = 0.03
    """A keypoint stream shows nobody, or someone who keeps one pose. Neither may fire."""
    stranger_chance: float = 0.2
    """Otherwise it may show made-up hands or poses that are none of the user's, which must not fire."""
    run_chance: float = 0.06
    """Two movements follow each other at once, as signs do. Both must fire."""
    excerpt_chance: float = 0.4
    """A stream is cut from anywhere in a recording or a long `none` clip, to show what happens
    between gestures. It is multiplied by the share of the data's duration that those files have."""
    fidget_chance: float = 0.04
    """A clip gives only small movements around its start or end, which must not fire."""
    video_mirror_chance: float = 0.25
    """A video stream is mirrored, so that either hand works. Classes that need their side never are."""
    keypoint_mirror_chance: float = 0.35
    """The same for keypoints."""

    # What a single window shows, for the models that read a whole gesture at once.

    background_window_chance: float = 0.04
    """A window is a rendered scene without a gesture."""
    live_window_chance: float = 0.25
    """A window ends at any moment of a stream, as it does live. The other windows are centred on a
    gesture, as in `classify`. If this and the field above add up to over 1, this one gives way."""

    # How the gesture of a trimmed clip is performed.

    entry_chance: float = 0.15
    """The hand or person arrives before the gesture. Arriving must not fire."""
    false_start_chance: float = 0.07
    """The gesture is given up before its middle, so that a beginning alone does not fire."""
    false_start_return_chance: float = 0.5
    """After a false start the hand goes back. Otherwise it stays where it stopped."""
    hesitation_chance: float = 0.06
    """The hand pauses after a third of the gesture. A pause must not split it into two events."""
    quick_return_chance: float = 0.45
    """After a gesture of under a second, the hand returns to its start and may repeat it. The
    return must not fire as the opposite gesture."""
    slow_return_chance: float = 0.15
    """The same after a longer gesture, whose return makes a long and costly stream."""
    immediate_return_chance: float = 0.5
    """A return begins at once. Otherwise it follows a pause; people do both."""
    exit_chance: float = 0.15
    """A hand or person that does not return leaves instead. Leaving must not fire."""
    long_rest_chance: float = 0.08
    """A hand that stays rests for up to three seconds, so that a held end fires only once."""

    # How a pose is held.

    hold_entry_chance: float = 0.6
    """The stream shows the pose being formed. Otherwise it is there from the start."""
    hold_exit_chance: float = 0.5
    """The stream shows it end, so that the score falls at once."""
    transplant_chance: float = 0.35
    """In video, the hands are cut out and shown before a rendered person, so that only they tell the pose."""
    frozen_hold_chance: float = 0.25
    """The pose is held as still as in a photo. Otherwise it sways as in its clip."""

    # What the camera does.

    dropped_frame_chance: float = 0.1
    """A frame is dropped, as on a busy device. One camera in three drops frames."""
    slow_camera_chance: float = 0.08
    """The camera gives only 4 to 8 frames a second, as in dim light or on a busy device."""
    hand_held_chance: float = 0.06
    """The whole picture shakes by up to a twenty-fifth of its width, as when a phone is held."""
    light_bands_chance: float = 0.06
    """Dark bands roll through the picture, as under mains light."""
    other_aspect_chance: float = 0.25
    """The picture gets a random aspect ratio, so that landscape clips also teach portrait."""
    bump_chance: float = 0.08
    """The camera is knocked once, which moves the whole picture as a swipe moves a hand."""
    light_change_chance: float = 0.15
    """The brightness changes once, as when a lamp is switched. That changes every pixel."""
    flicker_chance: float = 0.25
    """The brightness swings, as under some lamps or with automatic exposure."""
    blur_chance: float = 0.3
    """The picture is slightly blurred, as by a cheap lens."""

    # What else is in the room. A stream gets one at most of these, the shaking and the bands.

    distant_chance: float = 0.06
    """The scene is shrunk into a larger room, as if the person stood up to twice as far away."""
    fan_chance: float = 0.08
    """Something near an edge moves in one place: a fan, a curtain or a plant."""
    screen_chance: float = 0.04
    """A small screen shows somebody who gestures, which must neither fire nor distract."""

    # What happens to keypoints.

    other_pose_chance: float = 0.7
    """An entry or exit blends with another pose from the data, as between two gestures.
    Otherwise the skeleton moves into or out of view."""
    other_style_chance: float = 0.7
    """Each limb moves further or less far, and strays a little from its way, as another person's would."""
    jitter_chance: float = 0.5
    """Every joint trembles from frame to frame, as a tracker's estimates do."""
    tracker_gaps_chance: float = 0.3
    """With Gestlet's tracker, a stream loses the whole skeleton in some frames."""
    keypoint_gaps_chance: float = 0.1
    """The same with keypoints that the app supplies."""
    missing_joints_chance: float = 0.1
    """A stream lacks some joints throughout, as when they are covered."""
    each_joint_missing_chance: float = 0.1
    """In such a stream, a joint is one of the missing."""
    tracker_no_legs_chance: float = 0.2
    """With Gestlet's tracker, a body has no legs, as when someone sits close to a webcam."""
    keypoint_no_legs_chance: float = 0.04
    """The same with keypoints that the app supplies."""
    idle_second_hand_chance: float = 0.2
    """Beside a gesture of one hand, the other hand is in view and does nothing."""
    swapped_hands_chance: float = 0.15
    """The left and right hand change places, as when the tracker misjudges the side."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            if not is_number or not 0 <= value <= 1:
                raise InputError(f"{field.name} is a probability. Give a number from 0 to 1, not {value!r}.")


DEFAULT_AUGMENTATION = Augmentation()
