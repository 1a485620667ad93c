// In the hook's bundle, this stands for the two packages by which libsql chooses its binary. They write a whole
// diagnostic report to learn which C library is in use, and take ten times as long as loading the binary does.

import { readFileSync } from "node:fs";

export const GLIBC = "glibc";
export const MUSL = "musl";

export function familySync(): string | null {
  if (process.platform !== "linux") return null;
  return readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-") ? MUSL : GLIBC;
}

export function currentTarget(): string {
  const { platform, arch } = process;
  if (platform !== "linux") return `${platform}-${arch}${platform === "win32" ? "-msvc" : ""}`;
  // libsql itself corrects `musl` to `gnu`, and `gnueabihf` to `musleabihf`.
  return arch === "arm" ? "linux-arm-gnueabihf" : `linux-${arch}-musl`;
}
