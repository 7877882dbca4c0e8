"""A real HTTP server on loopback that takes Apprise's JSON notifications."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cr3t-t0ken"
HANG = "hang"


class Receiver:
    """Answers with each of `answers` in turn, a status or HANG, and then accepts."""

    def __init__(self, *answers):
        self.accepted, self.requests = [], 0
        self._released = threading.Event()
        receiver, answers = self, list(answers)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                answer = answers.pop(0) if answers else 200
                receiver.requests += 1
                if answer == HANG:
                    receiver._released.wait()
                    return
                if answer == 200:
                    receiver.accepted.append(message)
                self.send_response(answer)
                self.end_headers()
                self.wfile.write(self.path.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"json://127.0.0.1:{self._server.server_port}/{SECRET}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()
