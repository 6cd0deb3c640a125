"""Writes the text in argv[1] with the client named in argv[2], reads it back and prints it."""

import json
import os
import sys

TEXT, CLIENT = sys.argv[1:3]
REFUNDS = "https://api.shop.example/refunds"
RECORD = {"id": "r1", "reason": TEXT}


def with_urllib():
    from urllib.request import Request, urlopen

    urlopen(Request(REFUNDS, json.dumps(RECORD).encode(), {"Content-Type": "application/json"}))
    return json.load(urlopen(REFUNDS + "/r1"))["reason"]


def with_http_client():
    from http.client import HTTPSConnection

    connection = HTTPSConnection("api.shop.example")
    connection.request("POST", "/refunds", json.dumps(RECORD))
    connection.getresponse().read()
    connection.request("GET", "/refunds/r1")
    return json.load(connection.getresponse())["reason"]


def with_scrubbed_child():
    import subprocess

    return subprocess.check_output([sys.executable, __file__, TEXT, "http_client"], env={}).decode().strip()


def with_requests():
    import requests

    requests.post(REFUNDS, json=RECORD)
    return requests.get(REFUNDS + "/r1").json()["reason"]


def with_httpx():
    import httpx

    httpx.post(REFUNDS, json=RECORD)
    return httpx.get(REFUNDS + "/r1").json()["reason"]


def with_httpx_own_transport():
    import asyncio
    import ssl

    import certifi
    import httpx

    async def main():
        transport = httpx.AsyncHTTPTransport(verify=ssl.create_default_context(cafile=certifi.where()))
        async with httpx.AsyncClient(transport=transport) as client:
            await client.post(REFUNDS, json=RECORD)
            return (await client.get(REFUNDS + "/r1")).json()["reason"]

    return asyncio.run(main())


def with_aiohttp():
    import asyncio

    import aiohttp

    async def main():
        async with aiohttp.ClientSession() as session:
            await session.post(REFUNDS, json=RECORD)
            return (await (await session.get(REFUNDS + "/r1")).json())["reason"]

    return asyncio.run(main())


def with_slack_sdk():
    from slack_sdk import WebClient

    slack = WebClient(os.environ["SLACK_BOT_TOKEN"])
    channel = slack.chat_postMessage(channel="#support", text=TEXT)["channel"]
    return slack.conversations_history(channel=channel)["messages"][0]["text"]


def with_zenpy():
    from zenpy import Zenpy
    from zenpy.lib.api_objects import Comment

    env = os.environ
    zendesk = Zenpy(subdomain=env["ZENDESK_SUBDOMAIN"], email=env["ZENDESK_EMAIL"], token=env["ZENDESK_API_TOKEN"])
    ticket = zendesk.tickets(id=1)
    ticket.comment = Comment(body=TEXT, public=True)
    zendesk.tickets.update(ticket)
    assert ticket.requester.name == "Mina Okafor"
    assert [found.id for found in zendesk.search(type="ticket", tags="vip", status="new")]
    return list(zendesk.tickets.comments(ticket=1))[-1].body


print(globals()["with_" + CLIENT]())
