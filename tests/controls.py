"""Finding the viewer's controls by their labels, in the list from `viewer/src/app/controls.rs`."""

import json

from built import wait_for

# The timeline's track is this much shorter than its control at each end.
INSET = 6


def find_control(read_list, label, role=None):
    """Waits for the control whose label starts so. Returns its left, top, right and bottom."""

    def matches():
        try:
            controls = json.loads(read_list())
        except (FileNotFoundError, json.JSONDecodeError):
            # The list is not there yet, or is half written.
            return []
        return [
            [round(edge) for edge in control["rect"]]
            for control in controls
            if control["label"].startswith(label) and role in (None, control["role"])
        ]

    found = wait_for(f"the control {label!r}", matches)
    assert len(found) == 1, f"{len(found)} controls are labelled {label!r}"
    return found[0]


def point_in(rect, along=0.5):
    """The point at this share of a control's width, halfway up."""
    left, top, right, bottom = rect
    return round(left + INSET + along * (right - left - 2 * INSET)), (top + bottom) // 2
