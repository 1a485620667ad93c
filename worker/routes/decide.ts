import { MAX_CALL_BYTES } from "../../assembly/layout/value.js";
import { readBounded } from "../../runtime/http/body.js";
import type { Route } from "../route.js";

export const decideRoute: Route = {
  methods: ["POST"],
  path: "/v1/decide",
  async handle({ request, gateway }) {
    const call = await readBounded(request, MAX_CALL_BYTES);
    return Response.json(gateway.host.deployment.policy.evaluate(call));
  },
};
