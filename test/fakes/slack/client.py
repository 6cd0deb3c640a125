"""Drives the Slack fake with slack_sdk, and prints what it read back as JSON."""

import asyncio
import json
import os
import sys
import urllib.request

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.models.blocks import ActionsBlock, ButtonElement, HeaderBlock, SectionBlock
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook import WebhookClient

TOKEN = os.environ["SLACK_BOT_TOKEN"]
bot = WebClient(TOKEN)
person = WebClient(os.environ["SLACK_USER_TOKEN"])


def error_of(call):
    try:
        call()
    except SlackApiError as error:
        return error.response["error"]


def incident():
    lead = bot.users_lookupByEmail(email="mina@example.com")["user"]["id"]
    channel = bot.conversations_create(name="incident-7", is_private=True)["channel"]["id"]
    bot.conversations_invite(channel=channel, users=[lead])
    bot.conversations_setTopic(channel=channel, topic="Checkout is down")
    blocks = [
        HeaderBlock(text="Incident 7"),
        SectionBlock(text=f"<@{lead}> leads"),
        ActionsBlock(elements=[ButtonElement(text="Resolve", action_id="resolve")]),
    ]
    ts = bot.chat_postMessage(channel=channel, text="Opened", blocks=blocks)["ts"]
    bot.pins_add(channel=channel, timestamp=ts)
    upload = bot.files_upload_v2(channel=channel, thread_ts=ts, filename="a.log", content="é=1&b", initial_comment="Log")
    stream = bot.chat_stream(
        channel=channel,
        thread_ts=ts,
        recipient_user_id=lead,
        recipient_team_id=os.environ["SLACK_TEAM_ID"],
        buffer_size=4,
    )
    for words in ["Rolled ", "back ", "twice"]:
        stream.append(markdown_text=words)
    stream.stop()
    bot.chat_update(channel=channel, ts=ts, text="Resolved")
    hook = WebhookClient("https://hooks.slack.com/services/T0/B0/dummy").send(text="All clear")
    download = urllib.request.Request(upload["file"]["url_private"], headers={"Authorization": f"Bearer {TOKEN}"})
    thread = asyncio.run(AsyncWebClient(TOKEN).conversations_replies(channel=channel, ts=ts))
    return {
        "thread": [message["text"] for message in thread["messages"]],
        "file": urllib.request.urlopen(download).read().decode(),
        "found": person.search_messages(query="rolled in:#incident-7")["messages"]["total"],
        "hook": hook.body,
        "again": error_of(lambda: bot.conversations_create(name="incident-7")),
    }


def pages():
    def walk(response, key, field):
        return [item[field] for page in response for item in page[key]]

    search = person.search_messages(query="note", cursor="*", count=100)
    return {
        "history": walk(bot.conversations_history(channel="C1", limit=200), "messages", "text"),
        "replies": walk(bot.conversations_replies(channel="C2", ts=sys.argv[2], limit=200), "messages", "text"),
        "channels": walk(bot.conversations_list(limit=200), "channels", "id"),
        "users": walk(bot.users_list(limit=200), "members", "id"),
        "search": [match["text"] for page in search for match in page["messages"]["matches"]],
    }


print(json.dumps({"incident": incident, "pages": pages}[sys.argv[1]]()))
