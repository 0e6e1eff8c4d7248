"""The site in Firefox, with whatever backend it offers."""

import shutil
import subprocess

from built import native, wait_for

from viewer import SMALL

# Playwright drives only a Firefox of its own, so here a page does the driving.
DRIVER = """<!doctype html><iframe src="some/path/SMALL" width="800" height="520"></iframe>
<script type="module">
  const frame = document.querySelector("iframe");
  const label = () => frame.contentDocument.querySelector("#world")?.ariaLabel ?? "";
  const pause = (time) => new Promise((go) => setTimeout(go, time));
  const until = async (pattern) => { while (!pattern.test(label())) await pause(50); };
  const press = (key, ctrlKey = false) => {
    const canvas = frame.contentDocument.querySelector("#world");
    canvas.focus();
    for (const type of ["keydown", "keyup"])
      canvas.dispatchEvent(new KeyboardEvent(type, { key, ctrlKey }));
  };
  await until(/tick \\d{3,}, running/);
  press(" ");
  await until(/paused/);
  await pause(2000);
  const before = label();
  await new Promise((go) => { frame.onload = go; frame.contentWindow.location.reload(); });
  while (label() != before) await pause(50);
  press("e", true);
</script>""".replace("SMALL", SMALL)
SETTINGS = """
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", "{folder}");
user_pref("webgl.force-enabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.dns.disabled", true);
"""


def downloads(folder):
    return [path for path in folder.glob("*.gprec") if path.stat().st_size]


def test_a_world_runs_comes_back_after_a_reload_and_has_the_native_hash(
    served, origin, display, tmp_path
):
    (served / "firefox.html").write_text(DRIVER)
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(SETTINGS.format(folder=tmp_path))
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    assert firefox, "Firefox is not on the path"
    command = [firefox, "--no-remote", "--profile", profile, f"{origin}/firefox.html"]
    with subprocess.Popen(command, env={"DISPLAY": display, "HOME": tmp_path}) as browser:
        try:
            [recording] = wait_for("the recording", lambda: downloads(tmp_path), 180)
        finally:
            browser.terminate()
    replay = native("replay", recording)
    assert replay["tick"] >= 100
    assert (
        replay["hash"]
        == native("run", "crowded", "--size=96x64", f"--ticks={replay['tick']}")["hash"]
    )
