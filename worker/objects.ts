export function objectClass() {
  return class {};
}
