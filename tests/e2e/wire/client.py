"""Drives snod with the official Python client, and prints what it saw as JSON.

Usage: client.py legacy|auto SHIM|URL
"""

import asyncio
import json
import os
import sys

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent, TextResourceContents


async def is_refused_as_oversized(client: Client) -> bool:
    try:
        await client.call_tool("eval", {"code": "1" * 2**21})
    except MCPError as error:
        return "payload_too_large" in str(error)
    return False


async def main(mode: str, target: str) -> None:
    shim = StdioServerParameters(command=target, env={"SNO_HOME": os.environ["SNO_HOME"]})
    async with Client(target if target.startswith("http") else shim, mode=mode, read_timeout_seconds=120) as client:
        tools = (await client.list_tools()).tools
        await client.list_resources()
        await client.list_resource_templates()
        await client.list_prompts()
        oversized = await is_refused_as_oversized(client)
        evaluated = (await client.call_tool("eval", {"code": "2 + 3"})).content[0]
        reference = (await client.read_resource("synoema://spec/llm_ref")).contents[0]
        assert isinstance(evaluated, TextContent) and isinstance(reference, TextResourceContents)
        seen = {
            "revision": client.protocol_version,
            "lists_eval": any(tool.name == "eval" for tool in tools),
            "oversized": oversized,
            "eval": evaluated.text,
            "run": (await client.call_tool("run", {"code": 'main = print "hi"; 1'})).structured_content,
            "file": (await client.call_tool("sno_run", {"source_path": "main.sno"})).structured_content["stdout"],
            "error": (await client.call_tool("typecheck", {"code": "main = lenght [1]"})).structured_content["code"],
            "reference": reference.text.splitlines()[0],
            "prompt": (await client.get_prompt("synoema_codegen")).messages[0].role,
        }
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
