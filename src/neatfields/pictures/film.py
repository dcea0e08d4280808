"""A picture whose parts move, and its file."""

import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from PIL import Image

from neatfields.pictures.canvas import Picture


class Film(NamedTuple):
    picture: Picture
    moving: Sequence[Artist]
    show: Callable[[int], object]  # Puts the moving parts where they are in a frame.
    frames: int
    seconds_per_frame: float

    def still(self, file_format: str) -> bytes:
        self.show(self.frames - 1)
        return self.picture.encoded(file_format)

    def gif(self) -> bytes:
        canvas: Any = self.picture.canvas
        self.show(self.frames - 1)
        canvas.draw()
        self.picture.set_layout_engine("none")
        # One palette for all frames lets each hold only what has changed.
        palette = _image(canvas).quantize(128)
        for artist in self.moving:
            artist.set_animated(True)
        canvas.draw()
        background, images = canvas.copy_from_bbox(self.picture.bbox), []
        for frame in range(self.frames):
            canvas.restore_region(background)
            self.show(frame)
            for artist in self.moving:
                self.picture.draw_artist(artist)
            images.append(_image(canvas).quantize(palette=palette, dither=Image.Dither.NONE))
        durations = [1000 * self.seconds_per_frame] * (self.frames - 1) + [1000]
        options = {"save_all": True, "append_images": images[1:], "loop": 0}
        images[0].save(buffer := io.BytesIO(), "gif", duration=durations, **options)
        return buffer.getvalue()


def _image(canvas: Any) -> Image.Image:
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
