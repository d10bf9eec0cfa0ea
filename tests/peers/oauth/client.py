"""The official Python client, knowing only the endpoint: signs in, calls a tool, and calls again once its token is old."""

import asyncio
import json
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

task = json.load(sys.stdin)


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def greet(reader, writer):
    await reader.read(65536)
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\nConnection: close\r\n\r\nConnected")
    writer.close()


async def main():
    callback = await asyncio.start_server(greet, "127.0.0.1", 0)
    redirect = f"http://127.0.0.1:{callback.sockets[0].getsockname()[1]}/callback"
    storage, returned = Storage(), asyncio.Queue()

    async def open_browser(url):
        script = Path(__file__).with_name("consent.mjs")
        browser = await asyncio.create_subprocess_exec(
            task["node"], script, url, task["name"], task["password"], stdout=asyncio.subprocess.PIPE
        )
        arrived, _ = await browser.communicate()
        returned.put_nowait(AuthorizationCodeResult(**dict(parse_qsl(urlsplit(arrived.decode().strip()).query))))

    metadata = OAuthClientMetadata(client_name="Python SDK", redirect_uris=[redirect])
    auth = OAuthClientProvider(task["endpoint"], metadata, storage, open_browser, returned.get)
    async with httpx2.AsyncClient(auth=auth, trust_env=False, timeout=60) as http:
        async with Client(streamable_http_client(task["endpoint"], http_client=http)) as client:
            first = await client.call_tool(task["tool"], {})
            auth.context.token_expiry_time = 1
            second = await client.call_tool(task["tool"], {})
    results = [first.content[0].text, second.content[0].text]
    json.dump({"clientId": storage.client.client_id, "tokenType": storage.tokens.token_type, "results": results}, sys.stdout)


asyncio.run(main())
