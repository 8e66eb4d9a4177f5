"""A workflow token's hourly allowance of requests."""


class RateLimit:
    def __init__(self):
        self.limit = 1000
        self.used = 0
        self._reset = 0

    def spend(self, now):
        """Whether the request is allowed."""
        if now.timestamp() >= self._reset:
            self.used, self._reset = 0, int(now.timestamp()) + 3600
        self.used += 1
        return self.used <= self.limit

    def headers(self):
        return {
            "x-ratelimit-limit": self.limit,
            "x-ratelimit-remaining": max(self.limit - self.used, 0),
            "x-ratelimit-used": self.used,
            "x-ratelimit-reset": self._reset,
            "x-ratelimit-resource": "core",
        }
