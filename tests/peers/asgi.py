"""Serves an ASGI app on a free loopback port, and prints its URL."""

import socket

import uvicorn


def serve(app, path):
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}{path}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run(sockets=[listener])
