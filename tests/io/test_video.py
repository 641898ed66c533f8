import io

import av
import numpy as np
import pytest

from sparsecore.io import read_image, video
from sparsecore.io.video import read_video

pytestmark = pytest.mark.quick


def film(container, codec, n_frames=12, pixels="yuv420p", stamps=None):
    """A bright square that moves one pixel to the right in each frame."""
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, 25, width=64, height=48, pix_fmt=pixels)
        for index in range(n_frames):
            frame = np.full((48, 64, 3), 40, np.uint8)
            frame[8:24, index % 40 : index % 40 + 16] = 220
            picture = av.VideoFrame.from_ndarray(frame)
            picture.pts = stamps and stamps[index]
            output.mux(stream.encode(picture))
        output.mux(stream.encode())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(
    ("container", "codec", "pixels"),
    [("avi", "mpeg4", "yuv420p"), ("mp4", "h264", "yuv420p"), ("webm", "libvpx", "yuv420p"), ("gif", "gif", "rgb8")],
)
def test_each_format_gives_the_same_frames(container, codec, pixels):
    frames = read_video(film(container, codec, pixels=pixels))
    assert frames.shape == (12, 48, 64)
    assert [np.flatnonzero(frame[16] > 130)[0] for frame in frames] == list(range(12))


def test_the_shop_video_holds_the_reference_frames(data):
    frames = read_video(data / "video" / "shop.avi")
    expected = read_image(data / "video" / "background_median.png")
    grey = expected @ [0.299, 0.587, 0.114] if expected.ndim == 3 else expected
    assert np.abs(np.median(frames, axis=0) - grey).mean() < 2


def test_a_playlist_cannot_make_it_read_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.avi").write_bytes(film("avi", "mpeg4").getvalue())
    with pytest.raises(ValueError, match="not a whole"):
        read_video(io.BytesIO(b"ffconcat version 1.0\nfile other.avi\n"))


def test_a_long_video_is_thinned_evenly(monkeypatch):
    monkeypatch.setattr(video, "KEPT_FRAMES", 8)
    frames = read_video(film("mp4", "h264", 30))
    assert [np.flatnonzero(frame[16] > 130)[0] for frame in frames] == list(range(0, 30, 4))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (lambda: io.BytesIO(b""), "empty"),
        (lambda: io.BytesIO(b"not a film"), "not a whole"),
        (lambda: io.BytesIO(film("mp4", "h264").getvalue()[:900]), "not a whole"),
        (lambda: film("avi", "mpeg4", 2), "fewer than three"),
        (lambda: film("avi", "mpeg4", 21), "limit"),
        (lambda: film("webm", "libvpx", 21), "limit"),
    ],
)
def test_a_bad_video_is_refused_with_its_cause(file, cause, monkeypatch):
    monkeypatch.setattr(video, "MAX_FRAMES", 20)
    with pytest.raises(ValueError, match=cause):
        read_video(file())


def test_at_a_variable_rate_a_frame_counts_for_as_long_as_it_is_shown():
    frames = read_video(film("mp4", "h264", 5, stamps=[0, 1, 2, 6, 7]))
    assert [np.flatnonzero(frame[16] > 130)[0] for frame in frames] == [0, 1, 2, 2, 2, 2, 3, 4]


@pytest.mark.parametrize(
    ("a", "b", "c", "d", "shown"),
    [(-1, 0, 0, 1, np.fliplr), (1, 0, 0, -1, np.flipud), (0, -1, 1, 0, np.rot90), (0, 1, 1, 0, np.transpose)],
)
def test_a_video_is_turned_and_mirrored_as_its_matrix_says(a, b, c, d, shown):
    def matrix(a, b, c, d):
        return np.array([a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30], ">i4").tobytes()

    content = film("mp4", "h264").getvalue()
    before, _, after = content.rpartition(matrix(1, 0, 0, 1))  # the track's own
    found = read_video(io.BytesIO(before + matrix(a, b, c, d) + after))
    np.testing.assert_array_equal(found[0], shown(read_video(io.BytesIO(content))[0]))
