"""Real headless Chromium, for the tests of pictures and for the README's."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--force-color-profile=srgb", *["--no-sandbox"] * (os.geteuid() == 0)]


def chromium(files, *flags):
    """Opens the first of these files (name: text). Returns what it wrote to out.*, or printed."""
    with tempfile.TemporaryDirectory() as directory:
        for name, text in files.items():
            Path(directory, name).write_text(text)
        run = subprocess.run(
            [CHROMIUM, *FLAGS, f"--user-data-dir={directory}/user", *flags,
             Path(directory, next(iter(files))).as_uri()],
            cwd=directory, check=True, capture_output=True, timeout=120)
        return next((file.read_bytes() for file in Path(directory).glob("out.*")), run.stdout)


def screenshot(name, text, width, height):
    """A PNG. The window's own frame takes up some of its height."""
    return chromium({name: text}, "--screenshot=out.png", f"--window-size={width},{height + 200}")


def printed(page):
    return chromium({"page.html": page}, "--print-to-pdf=out.pdf", "--no-pdf-header-footer")


def evaluate(page, expression, width=800):
    """The value of a JavaScript expression on `page`, the loaded document, which stays as it is."""
    probe = f"""<iframe src='page.html' width='{width}' height='900'></iframe><pre></pre><script>
        onload = () => {{
            const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
            document.querySelector('pre').textContent = JSON.stringify({expression});
        }}</script>"""
    dom = chromium({"probe.html": probe, "page.html": page}, "--dump-dom",
                   "--allow-file-access-from-files").decode()
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom, re.S)[1]))
