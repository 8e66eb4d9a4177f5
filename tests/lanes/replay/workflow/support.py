from textwrap import dedent

import yaml

from lanes.replay.workflow.read import read_jobs

CI = ".github/workflows/ci.yml"


def jobs_in(text, files=None):
    files = {name: dedent(content) for name, content in {CI: text, **(files or {})}.items()}
    return read_jobs(files.get, "ci.yml", "acme/widgets", "main", "c" * 40)


def workflow(*steps, on="push", **keys):
    """One job. A step that is text is its script."""
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    return yaml.safe_dump({"on": on, "jobs": {"test": {"runs-on": "ubuntu-latest", **keys, "steps": steps}}})


VERSION_FILES = {
    ".python-version": "\ufeff# ours\r\n3.12\r\n",
    "pyproject.toml": '[project]\nrequires-python = ">=3.9"\ndependencies = ["ruff-lsp==1", "ruff==0.6.1"]\n'
    '[tool.uv]\nrequired-version = ">=0.5"\n',
    "uv.lock": '[[package]]\nname = "ruff"\nversion = "0.7.0"\n',
    ".nvmrc": "v20.1.0\n",
    ".tool-versions": "nodejs 22.2.0\nruby 3.2.1\njava temurin-21.0.2\n",
    "package.json": '{"packageManager": "pnpm@9.1.0+sha512.ab", "engines": {"node": ">=18"}}',
    "broken.json": "{",
    "go.mod": "module a\n\ngo 1.22\n",
    "new/go.mod": "module a\n\ngo 1.22\n\ntoolchain go1.23.4\n",
    "lib/rust-toolchain.toml": '[toolchain]\nchannel = "1.79"\ncomponents = ["clippy"]\n',
    "web/.ruby-version": "ruby-3.3.0\n",
    "old/.golangci.yml": "linters: {}\n",
}
