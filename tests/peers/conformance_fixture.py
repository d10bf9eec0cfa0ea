"""Runs the Python SDK's conformance server, whose sources are in the folder given."""

import logging
import sys
import warnings

from asgi import serve

sys.path.insert(0, f"{sys.argv[1]}/examples/servers/everything-server")
from mcp_everything_server.server import event_store, mcp  # noqa: E402

warnings.simplefilter("ignore")
logging.disable(logging.CRITICAL)
serve(mcp.streamable_http_app(event_store=event_store, retry_interval=100), "/mcp")
