"""Vitest."""

from lanes.checkout.runners.javascript import JavaScriptRunner


class Vitest(JavaScriptRunner):
    name = "vitest"
    usual_command = "npx vitest run"
    reporting = ("--reporter=default", "--reporter=json", "--bail=0", "--run")
    replaced_flags = ("--run", "-w", "--watch")
    replaced_options = ("--bail", "--reporter", "--outputFile", "--outputFile.json")
    without_coverage = "--coverage.enabled=false"
