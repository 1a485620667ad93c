// A sample refund API. It checks nothing, and pays as often as it is asked to.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** @typedef {{ url: string, refunds: number[], stop: () => void }} Shop */

/** @returns {Promise<Shop>} */
export async function startShop() {
  const order = { customer_id: "ada", status: "delivered", payment_id: "card-1", paid: 3000, refunded: 0 };
  const refunds = [];
  const tools = {
    "/get_order": () => order,
    "/issue_refund": ({ amount }) => {
      order.refunded += amount;
      return { refund_id: `R-${refunds.push(amount)}` };
    },
  };
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json").end(JSON.stringify(tools[request.url](await json(request))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, refunds, stop: () => server.close() };
}
