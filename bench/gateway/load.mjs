// A load generator and an upstream that speak just enough HTTP, so that they take little of the machine from workerd.

import { once } from "node:events";
import { connect, createServer } from "node:net";

const LOOPBACK = "127.0.0.1";

/** @typedef {{ path: string, token?: string, body: string }} BenchRequest */

/**
 * Keeps each connection busy until the time or the count is used up. Every answer must have status 200.
 * @param {string} url
 * @param {(connection: number) => BenchRequest} nextRequest
 * @param {{ connections: number, durationMs?: number, count?: number }} load
 * @returns {Promise<{ count: number, perSecond: number, latenciesMs: number[] }>}
 */
export async function runLoad(url, nextRequest, { connections, durationMs = 3_600_000, count = Infinity }) {
  const latenciesMs = [];
  const startMs = performance.now();
  let sent = 0;
  const drive = (connection) =>
    new Promise((resolve, reject) => {
      const socket = connect({ host: LOOPBACK, port: Number(new URL(url).port), noDelay: true });
      let sentAtMs = 0;
      const send = () => {
        sentAtMs = performance.now();
        if (sentAtMs - startMs >= durationMs || sent++ >= count) return socket.end(resolve);
        const { path, token = "", body } = nextRequest(connection);
        socket.write(message(`POST ${path} HTTP/1.1\r\nHost: ${LOOPBACK}\r\nAuthorization: Bearer ${token}`, body));
      };
      onMessage(socket.on("connect", send).on("error", reject), (answer) => {
        if (!answer.startsWith("HTTP/1.1 200")) return socket.destroy(new Error(answer));
        latenciesMs.push(performance.now() - sentAtMs);
        send();
      });
    });
  await Promise.all(Array.from({ length: connections }, (_, connection) => drive(connection)));
  const perSecond = (latenciesMs.length * 1000) / (performance.now() - startMs);
  return { count: latenciesMs.length, perSecond, latenciesMs };
}

/**
 * Answers every request alike.
 * @param {string} body
 * @returns {Promise<{ url: string, stop: () => void }>}
 */
export async function startFixedUpstream(body) {
  const answer = message("HTTP/1.1 200 OK", body);
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on("error", () => {});
    onMessage(socket, () => socket.write(answer));
  });
  await once(server.listen(0, LOOPBACK), "listening");
  return { url: `http://${LOOPBACK}:${server.address().port}`, stop: () => server.close() };
}

/**
 * @param {string} head
 * @param {string} body
 * @returns {string}
 */
function message(head, body) {
  return `${head}\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/**
 * Neither side pipelines, so the socket holds one message at a time.
 * @param {import("node:net").Socket} socket
 * @param {(message: string) => void} receive
 */
function onMessage(socket, receive) {
  let text = "";
  socket.on("data", (chunk) => {
    text += chunk.latin1Slice();
    const bodyStart = text.indexOf("\r\n\r\n") + 4;
    if (bodyStart < 4) return;
    const length = /content-length: (\d+)/i.exec(text)?.[1];
    if (length ? text.length < bodyStart + Number(length) : !text.endsWith("0\r\n\r\n")) return;
    const whole = text;
    text = "";
    receive(whole);
  });
}
