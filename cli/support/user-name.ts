import { userInfo } from "node:os";

/** Who runs this command. A container may run it under an id that has no name. */
export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `user-${process.getuid?.()}`;
  }
}
