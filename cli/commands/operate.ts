// Every command that only performs operations of the guard.

export { defineOperations as define } from "../operate/command.js";
