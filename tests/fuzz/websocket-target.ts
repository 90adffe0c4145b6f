import { upgrade } from "../transport/wire.js";
import { checkEndpoint } from "./endpoint-check.js";

export const fuzz = (bytes) => checkEndpoint(upgrade(), bytes);
