// Slack calls through CONNECT and TLS. It speaks HTTP by hand, so that the client takes as little of the machine as it can.
import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectTls } from "node:tls";

function requestFor(method, type, body) {
  const headers = [
    "host: slack.com",
    "authorization: Bearer xoxb-dummy",
    `content-type: ${type}`,
    `content-length: ${body.length}`,
  ];
  return `POST /api/${method} HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n${body}`;
}

export const post = (number) =>
  requestFor(
    "chat.postMessage",
    "application/json; charset=utf-8",
    `{"channel":"C1","text":"Order ${number} is on its way."}`,
  );
export const read = (channel) =>
  requestFor("conversations.info", "application/x-www-form-urlencoded", `channel=${channel}`);

async function open(url) {
  const socket = connect({ host: "127.0.0.1", port: new URL(url).port, noDelay: true });
  socket.write("CONNECT slack.com:443 HTTP/1.1\r\nhost: slack.com:443\r\n\r\n");
  await once(socket, "data");
  // Each server has a CA of its own, and the handshake is not what is measured.
  const secure = connectTls({ socket, servername: "slack.com", rejectUnauthorized: false });
  await once(secure, "secureConnect");
  return secure.setEncoding("latin1");
}

function isWhole(answer) {
  const headEnd = answer.indexOf("\r\n\r\n");
  if (headEnd < 0) return false;
  const length = /content-length: (\d+)/i.exec(answer)?.[1];
  return length === undefined ? answer.endsWith("0\r\n\r\n") : answer.length >= headEnd + 4 + Number(length);
}

/** Sends `total` requests, one at a time on each connection, and gives how many were answered a second. */
export async function slackLoad(url, request, total, connections = 16) {
  const sockets = await Promise.all(Array.from({ length: connections }, () => open(url)));
  let left = total;
  const keepAsking = (socket) =>
    new Promise((resolve, reject) => {
      let answer = "";
      const ask = () => (left-- > 0 ? socket.write(request(left)) : resolve());
      socket.on("error", reject).on("end", () => reject(new Error("the server closed a connection")));
      socket.on("data", (text) => {
        answer += text;
        if (!isWhole(answer)) return;
        if (!answer.includes('"ok":true')) return reject(new Error(answer));
        answer = "";
        ask();
      });
      ask();
    });
  const started = performance.now();
  await Promise.all(sockets.map(keepAsking));
  const seconds = (performance.now() - started) / 1000;
  for (const socket of sockets) socket.destroy();
  return total / seconds;
}
