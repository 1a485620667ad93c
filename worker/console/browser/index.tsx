import { render } from "preact";
import type { SignedIn } from "../protocol.js";
import { Frame } from "./frame.js";
import { connect } from "./gateway.js";

/** The sign-in page calls this. */
export function start(signedIn: SignedIn): void {
  connect(signedIn);
  document.body.replaceChildren();
  render(<Frame />, document.body);
}
