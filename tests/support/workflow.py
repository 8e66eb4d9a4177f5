"""A triage's four jobs, each on its own clone, with only files and outputs between them."""

import json
import re


class Workflow:
    def __init__(self, hosted, folder):
        self.hosted, self.folder, self.outputs = hosted, folder, {}
        folder.mkdir()

    def job(self, name, *args, **options):
        files = {"GITHUB_OUTPUT": self.folder / "outputs", "GITHUB_STEP_SUMMARY": self.folder / "summary"}
        env = {key: str(path) for key, path in files.items()}
        if name != "plan":
            env["DAWNPATROL_DIGEST"] = self.outputs["digest"]
            args = ("--plan", self.folder / "plan", *args)
        if name in ("verify", "publish"):
            env["DAWNPATROL_SEAL"] = self.outputs["seal"]
        return self.hosted.clone().run("job", name, *args, env=env, **options)

    def plan(self):
        result = self.job("plan", "--out", self.folder / "plan")
        written = re.findall(r"(\w+)<<(\w+)\n(.*?)\n\2\n", (self.folder / "outputs").read_text(), re.S)
        self.outputs = {name: value for name, _, value in written}
        self.lanes = json.loads(self.outputs["lanes"] or "[]")
        return result

    def work_and_verify(self):
        (lane,) = self.lanes
        self.result, self.verdict = (
            self.folder / f"result-{lane}/result.json",
            self.folder / f"verdict-{lane}/verdict.json",
        )
        self.hosted.hub.requests.clear()
        worked = self.job("work", "--lane", lane, "--out", self.result.parent)
        verified = self.job("verify", "--lane", lane, "--result", self.result.parent, "--out", self.verdict.parent)
        assert self.hosted.hub.requests == []
        return worked, verified

    def publish(self, **options):
        return self.job("publish", "--artifacts", self.folder, "--json", **options)

    @property
    def summary(self):
        return (self.folder / "summary").read_text()


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
