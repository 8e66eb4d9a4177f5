"""Jest."""

from lanes.checkout.runners.javascript import JavaScriptRunner, escaped


class Jest(JavaScriptRunner):
    name = "jest"
    usual_command = "npx jest"
    # Without --ci, Jest writes a missing snapshot and passes.
    reporting = ("--json", "--ci", "--bail=0", "--watchAll=false")
    replaced_flags = ("--json", "--ci", "-b", "--watch", "--watchAll", "-o", "--onlyChanged", "-f", "--onlyFailures")
    replaced_options = ("--bail", "--outputFile")
    without_coverage = "--coverage=false"

    def file_filter(self, path: str) -> str:
        return escaped(path)
