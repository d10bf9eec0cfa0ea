"""Uses everything that the notes servers offer, through {url, token}, in each era. Prints what it saw."""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult


async def answer(context, question):
    return ElicitResult(action="accept", content={"name": "Ada"})


async def visit(url, token, mode):
    progress = []

    async def note_progress(done, total, message):
        progress.append([int(done), int(total)])

    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)
    transport = streamable_http_client(url, http_client=http)
    async with http, Client(transport, mode=mode, elicitation_callback=answer) as client:
        tools = await client.list_tools()
        total = await client.call_tool("notes_add", {"a": 2, "b": 3}, progress_callback=note_progress)
        greeting = await client.call_tool("notes_greet", {})
        [prompt] = (await client.list_prompts()).prompts
        review = await client.get_prompt(prompt.name, {"topic": "the plan"})
        [template] = (await client.list_resource_templates()).resource_templates
        [note] = (await client.read_resource(template.uri_template.format(name="first"))).contents
        return {
            "revision": client.protocol_version,
            "tools": [tool.name for tool in tools.tools],
            "sum": total.content[0].text,
            "progress": progress,
            "greeting": greeting.content[0].text,
            "prompt": [prompt.name, review.messages[0].content.text],
            "resource": [note.uri, note.text],
        }


given = json.load(sys.stdin)
json.dump([asyncio.run(visit(given["url"], given["token"], mode)) for mode in ("auto", "legacy")], sys.stdout)
