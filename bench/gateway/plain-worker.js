// What the gateway is compared with.
//   /bare        reads the body and answers
//   /pass        passes the request to the upstream
//   /log/SESSION passes it on from a Durable Object that commits one row before and one after: the least that any
//                gateway can do which records a call before it runs, and its outcome before it answers

import { DurableObject } from "cloudflare:workers";

export class Log extends DurableObject {
  constructor(context, environment) {
    super(context, environment);
    context.storage.sql.exec("CREATE TABLE IF NOT EXISTS log (body TEXT)");
  }

  async pass(body) {
    this.ctx.storage.sql.exec("INSERT INTO log VALUES (?)", body);
    const answer = await (await fetch(this.env.UPSTREAM, { method: "POST", body })).text();
    this.ctx.storage.sql.exec("INSERT INTO log VALUES (?)", answer);
    return answer;
  }
}

export default {
  async fetch(request, environment) {
    const [, , , route, session] = request.url.split("/");
    if (route === "pass") return fetch(environment.UPSTREAM, request);
    if (route === "log") return new Response(await environment.LOGS.getByName(session).pass(await request.text()));
    await request.arrayBuffer();
    return Response.json({ ok: true });
  },
};
