import { checkEndpoint } from "./endpoint-check.js";

export const fuzz = (bytes) => checkEndpoint(Buffer.alloc(0), bytes);
