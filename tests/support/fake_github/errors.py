"""GitHub's refusals. A route sends one as a reply; a test that acts as a person gets it raised."""


class ApiError(Exception):
    def __init__(self, status, message, errors=()):
        super().__init__(status, message, *errors)
        self.status = status
        self.body = {"message": message, "documentation_url": "https://docs.github.com/rest", "status": str(status)}
        if errors:
            self.body["errors"] = list(errors)


def not_found():
    return ApiError(404, "Not Found")


def invalid(resource, *, code="custom", **details):
    return ApiError(422, "Validation Failed", [{"resource": resource, "code": code, **details}])


def check_text(resource, **fields):
    for name, text in fields.items():
        limit = {"title": 256, "body": 65_536}[name]
        if name == "title" and not (text or "").strip():
            raise invalid(resource, code="missing_field", field=name)
        if len(text or "") > limit:
            raise invalid(resource, field=name, message=f"{name} is too long (maximum is {limit} characters)")
