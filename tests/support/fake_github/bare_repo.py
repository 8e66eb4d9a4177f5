"""The git side of the fake."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path


class BareRepo:
    def __init__(self, path):
        self.path = Path(path)
        self._ref_files = None
        self._branches = {}
        self._descriptions = {}

    def git(self, *args, stdin="", may_fail=False, **variables):
        """Git's output; with `may_fail`, None when it fails."""
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": str(self.path), **variables}
        done = subprocess.run(["git", *args], input=stdin.encode(), env=env, capture_output=True, check=False)
        if done.returncode == 0:
            return done.stdout.decode(errors="replace").strip()
        if may_fail:
            return None
        raise RuntimeError(f"git {' '.join(args)}: {done.stderr.decode(errors='replace')}")

    def branches(self):
        """Each branch's head. Asked on every request, so git runs only when a ref file has changed."""
        ref_files = self._read_ref_files()
        if ref_files != self._ref_files:
            lines = self.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads").splitlines()
            self._ref_files, self._branches = ref_files, dict(line.split(" ") for line in lines)
        return self._branches

    def _read_ref_files(self):
        paths = [self.path / "packed-refs", self.path / "reftable/tables.list"]
        paths += [Path(folder, name) for folder, _, names in os.walk(self.path / "refs/heads") for name in names]
        contents = {}
        for path in paths:
            with suppress(OSError):  # Absent, or being renamed by a push.
                contents[path] = path.read_bytes()
        return contents

    def blob(self, sha):
        env = {"PATH": os.environ["PATH"], "GIT_DIR": str(self.path)}
        return subprocess.run(["git", "cat-file", "blob", sha], env=env, capture_output=True, check=True).stdout

    def resolve(self, ref):
        return self.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}", may_fail=True)

    def contains(self, tip, commit):
        return self.git("merge-base", "--is-ancestor", commit, tip, may_fail=True) is not None

    def related(self, one, other):
        return self.git("merge-base", one, other, may_fail=True) is not None

    def messages(self, base, head):
        return self.git("log", "--reverse", "-z", "--format=%B", f"{base}..{head}").split("\0")[:-1]

    def describe(self, sha):
        formats = {"tree": "%T", "name": "%an", "email": "%ae", "time": "%ct", "message": "%B"}
        if sha not in self._descriptions:
            shown = self.git("show", "-s", "--format=" + "%x00".join(formats.values()), sha, "--", may_fail=True)
            if shown is None:
                return None
            self._descriptions[sha] = dict(zip(formats, shown.split("\0"), strict=True))
        return self._descriptions[sha]

    def changes(self, base, head):
        """Lines added and deleted, for each file."""
        rows = [line.split("\t") for line in self.git("diff", "--numstat", f"{base}...{head}").splitlines()]
        return [(0, 0) if added == "-" else (int(added), int(deleted)) for added, deleted, _ in rows]

    def merged_tree(self, base, head):
        """None on a conflict."""
        tree = self.git("merge-tree", "--write-tree", base, head, may_fail=True)
        return tree and tree.splitlines()[0]

    def commit(self, tree, parents, message, author, when):
        identity = {
            "GIT_AUTHOR_NAME": author,
            "GIT_AUTHOR_EMAIL": f"{author}@users.noreply.github.com",
            "GIT_AUTHOR_DATE": when.isoformat(),
            "GIT_COMMITTER_NAME": "GitHub",
            "GIT_COMMITTER_EMAIL": "noreply@github.com",
            "GIT_COMMITTER_DATE": when.isoformat(),
        }
        return self.git("commit-tree", tree, *(f"-p{sha}" for sha in parents), stdin=message, **identity)
