import socket

import numpy as np
import pytest
import skimage.data

from sparsecore.cli import main
from sparsecore.experiments.denoising import add_noise, psnr
from sparsecore.io import read_image
from sparsecore.io.images import encode_image

pytestmark = pytest.mark.quick

CLEAN = skimage.data.coffee()[100:200, 200:333]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    noisy = add_noise(CLEAN, 15, 0).clip(0, 255)
    (tmp_path / "in.png").write_bytes(encode_image(noisy.astype(np.uint8), "in.png"))
    (tmp_path / "deep.png").write_bytes(encode_image((257 * noisy).astype(np.uint16), "in.png"))
    (tmp_path / "empty.png").touch()


@pytest.mark.parametrize("arguments", ["out.png", "out.jpg --sigma 15", "out.tiff --quality best"])
def test_denoise_writes_a_better_image(arguments):
    assert main(["denoise", "in.png", *arguments.split()]) == 0
    assert psnr(CLEAN, read_image(arguments.split()[0])) > psnr(CLEAN, read_image("in.png")) + 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("denoise absent.png out.png", "No such file"),
        ("denoise empty.png out.png", "The file is empty"),
        ("denoise in.png out.gif", "must end in"),
        ("denoise in.png nowhere/out.png", "does not exist"),
        ("denoise in.png in.png", "same file"),
        ("denoise deep.png out.jpg", "8 bits"),
        ("denoise in.png out.png --sigma -2", "sigma must be"),
        ("denoise in.png", "required: OUT"),
        ("--port 99999", "65535"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, cause, capsys, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(arguments.split()) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_busy_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["--port", str(busy.getsockname()[1])]) == 2
    assert "in use" in capsys.readouterr().err


@pytest.mark.parametrize(("flags", "address"), [([], "127.0.0.1"), (["--share"], "0.0.0.0")])
def test_only_share_leaves_loopback(flags, address, monkeypatch):
    calls = []
    monkeypatch.setenv("SPARSECORE_SHARED", "")  # so that what the launcher sets does not reach other tests
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: calls.append(arguments))
    assert main(flags) == 0
    assert f"--server.address={address}" in calls[0]
