export { default } from "timer";
