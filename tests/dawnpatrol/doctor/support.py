"""Run `doctor`, and read its checks."""

from dawnpatrol.doctor import CHECKS


def doctor(project, *args, **options):
    checks = project.run("doctor", "--json", *args, **options).json["checks"]
    assert [check["name"] for check in checks] == list(CHECKS)
    for check in checks:
        assert list(check) == ["name", "status", "detail", "remedy"]
        assert check["detail"] and "check itself failed" not in check["detail"]
        assert check["remedy"] or check["status"] != "problem"
    return {check["name"]: check for check in checks}


def named(checks, status):
    return {name for name, check in checks.items() if check["status"] == status} - {"sandbox"}
