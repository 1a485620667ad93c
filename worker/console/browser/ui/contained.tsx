import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { Empty } from "./parts.js";

/** A page that fails to draw must not take the kill switch with it. */
export function Contained({ resetBy, children }: { resetBy: string; children: ComponentChildren }): JSX.Element {
  const [error, reset] = useErrorBoundary((cause) => reportError(cause));
  useEffect(() => {
    if (error) reset();
  }, [resetBy]);
  if (!error) return <>{children}</>;
  return <Empty title="This page could not be shown">The command line can do all that it does.</Empty>;
}
