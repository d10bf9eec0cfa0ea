#!/bin/sh
# The smallest MCP client, to see what an agent sees. It needs jq, and curl 7.82 or newer.
#
#   examples/client.sh TOKEN                    lists the tools
#   examples/client.sh TOKEN TOOL [ARGUMENTS]   calls one with a JSON object, and prints the result's text
set -eu

token=${1:?usage: examples/client.sh TOKEN [TOOL [ARGUMENTS]]}

request() {
    curl --silent --show-error --fail "${TOOLGATE_URL:-http://127.0.0.1:8080}/mcp" --oauth2-bearer "$token" \
        --json "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"$1\", \"params\": $2}"
}

if [ $# -eq 1 ]; then
    reply=$(request tools/list '{}')
else
    reply=$(request tools/call "{\"name\": \"$2\", \"arguments\": ${3:-"{}"}}")
fi
printf '%s' "$reply" | jq --raw-output '.result | .tools[]?.name, .content[]?.text'
