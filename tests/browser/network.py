"""A network in front of the app that can be slow, silent or a sign-in page."""

import random
import time


class Network:
    def __init__(self, application):
        self.application, self.random = application, random.Random(0)
        self.mend()

    def mend(self):
        self.delay, self.fault, self.fault_rate = (0, 0), None, 1.0

    def __call__(self, environ, start_response):
        if "/api/" in environ["PATH_INFO"]:
            time.sleep(self.random.uniform(*self.delay))
            while self.fault == "frozen":
                time.sleep(0.02)
            if (fault := self.fault) and self.random.random() < self.fault_rate:
                start_response(
                    {"sign-in": "200 OK", "gateway": "502 Bad Gateway"}[fault],
                    [("Content-Type", "text/html")],
                )
                return [b"<h1>Please sign in</h1>"]
        return self.application(environ, start_response)
