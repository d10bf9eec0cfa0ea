"""An MCP server on the official Python SDK, which speaks both eras. Its argument is http, sse or stdio."""

import logging
import sys
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, MCPServer, Resolve
from pydantic import BaseModel

from asgi import serve

server = MCPServer(name="notes")
logging.disable(logging.CRITICAL)


class Person(BaseModel):
    name: str


def ask_name() -> Elicit[Person]:
    return Elicit("Who are you?", Person)


@server.tool()
async def add(a: int, b: int, ctx: Context) -> str:
    """Adds two numbers."""
    await ctx.report_progress(1, 2)
    return str(a + b)


@server.tool()
def greet(person: Annotated[ElicitationResult[Person], Resolve(ask_name)]) -> str:
    """Greets the user by name."""
    return f"Hello, {person.data.name}"


@server.prompt()
def review(topic: str) -> str:
    return f"Review {topic}"


@server.resource("note://{name}")
def note(name: str) -> str:
    return f"The note {name}"


match sys.argv[1]:
    case "http":
        serve(server.streamable_http_app(), "/mcp")
    case "sse":
        serve(server.sse_app(), "/sse")
    case "stdio":
        server.run()
