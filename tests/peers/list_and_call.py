"""The official Python client: lists the tools, makes the given calls, and prints what it saw."""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation


async def main(url, token, version, calls):
    async with httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as http:
        transport = streamable_http_client(url, http_client=http)
        mode = "auto" if version == "2026-07-28" else "legacy"
        async with Client(transport, mode=mode, client_info=Implementation(name="sdk-client", version="1")) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            results = []
            for name, arguments in calls:
                result = await client.call_tool(name, arguments)
                results.append({"isError": result.is_error, "json": json.loads(result.content[0].text)})
            print(json.dumps({"version": client.protocol_version, "tools": tools, "results": results}))


asyncio.run(main(**json.load(sys.stdin)))
