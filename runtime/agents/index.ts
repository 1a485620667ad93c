// `remit-policy/agents`: wrappers for the tools of agent SDKs. They go by the tools' shapes, and import no SDK.

export { guardAiTools } from "./ai-sdk.js";
export { type CallDetails, RefusedError } from "./call.js";
export { guardAgentTool } from "./openai-agents.js";
export type { GuardedOptions } from "./run.js";
