"""The official Python client: lists the tools, makes the given calls, and prints what it saw."""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult, Implementation


async def main(url, token, version, calls):
    links = []

    async def decline_link(context, request):
        links.append(request.url)
        return ElicitResult(action="decline")

    async with httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as http:
        transport = streamable_http_client(url, http_client=http)
        mode = "auto" if version == "2026-07-28" else "legacy"
        about = Implementation(name="sdk-client", version="1")
        async with Client(transport, mode=mode, client_info=about, elicitation_callback=decline_link) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            results = []
            for name, arguments in calls:
                result = await client.call_tool(name, arguments)
                results.append({"isError": result.is_error, "json": json.loads(result.content[0].text)})
            print(json.dumps({"version": client.protocol_version, "tools": tools, "results": results, "links": links}))


asyncio.run(main(**json.load(sys.stdin)))
