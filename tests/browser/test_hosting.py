import shutil
import socket
import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from sparsecore.cli import main
from tests.browser.test_dragging import drag_until_a_draft

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port};
        location /sparsity/ {{
            proxy_pass {app};
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection "upgrade";
        }}
    }}
}}
"""
# Chromium takes any name under .localhost to be this machine.
NAME = "class.localhost"


def status(url, host):
    try:
        return build_opener(ProxyHandler({})).open(Request(url, headers={"Host": host})).status
    except HTTPError as error:
        return error.code


def test_the_app_works_behind_a_proxy_under_a_base_path(visitor, serve, tmp_path, missing):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin") or missing("needs nginx on PATH")
    command = [sys.executable, "-m", "sparsecore", "--host", NAME, "--base-path", "/sparsity", "--port"]
    with serve(command, tmp_path) as app:
        assert status(f"{app}/sparsity/live/app.js", NAME) == 200
        assert status(f"{app}/sparsity/live/frame?route=&chart=comparison:home", "other.localhost") == 400
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, app=app), "utf-8")
        with serve([nginx, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"], tmp_path, port):
            page = visitor.page
            page.goto(f"http://{NAME}:{port}/sparsity/")
            visitor.figure("home")
            drag_until_a_draft(page, "home", page.get_by_role("slider", name="Drag me").bounding_box(), 0.8)
            page.mouse.up()
            page.goto(f"http://{NAME}:{port}/sparsity/lessons")
            page.get_by_role("link", name="4. Explaining away").click()
            page.get_by_role("button", name="About even").click()
            visitor.figure("probabilities")
            page.get_by_role("link", name="Next →").click()
            visitor.sees("2 of 4")
            assert urlsplit(page.url).path == "/sparsity/explaining-away"
    assert visitor.hosts <= {NAME, None}
    visitor.hosts.clear()


@pytest.mark.parametrize(("flag", "value"), [("--host", "https://a.example"), ("--host", "*"), ("--base-path", "a b")])
def test_a_name_or_a_path_that_cannot_work_is_refused(capsys, flag, value):
    assert main([flag, value]) == 2
    assert flag in capsys.readouterr().err
