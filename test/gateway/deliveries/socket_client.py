"""slack_sdk's own Socket Mode client, answering mentions."""

import os
from threading import Event

from slack_sdk import WebClient
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse


def hear(client, request):
    client.send_socket_mode_response(SocketModeResponse(envelope_id=request.envelope_id))
    event = request.payload["event"]
    if event["type"] == "app_mention":
        client.web_client.chat_postMessage(channel=event["channel"], thread_ts=event["ts"], text="Hello")


link = SocketModeClient(os.environ["SLACK_APP_TOKEN"], web_client=WebClient(os.environ["SLACK_BOT_TOKEN"]))
link.socket_mode_request_listeners.append(hear)
link.connect()
Event().wait()
