import type { Kind } from "../core/kind.js";
import { NO_PARTS } from "../core/parts.js";
import { check, keys, pins, type ServoValues } from "./profile.js";
import { releasing } from "./releasing.js";
import { ServoBank } from "./servo-bank.js";
import { callChecks, setServo } from "./set-servo.js";

export const servoKind: Kind<ServoValues> = {
  title: "The servos",
  keys,
  check,
  pins,
  callChecks,
  start(context) {
    const { profile, status, tools, outputs } = context;
    if (Object.keys(profile.servos).length === 0) return void status.add("servos", NO_PARTS);
    const bank = new ServoBank(context);
    status.addParts("servos", bank.servos);
    tools.add(setServo(bank.servos, context));
    outputs.add(() => bank.servos.map(releasing));
    return bank;
  },
};
