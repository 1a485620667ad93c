export { scan } from "./json/scan";
