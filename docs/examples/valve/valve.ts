import type { Extension } from "readback-mcp";

const valve: Extension = ({ io: { Digital }, addTool }) => {
  const motor = new Digital({ pin: 5, mode: Digital.Output, initialValue: 0 });
  const limitSwitch = new Digital({ pin: 6, mode: Digital.InputPullUp });
  const isOpen = () => limitSwitch.read() === 0;
  addTool({
    name: "set_valve",
    parameters: { open: { type: "boolean", description: "true opens the valve" } },
    about: () => ({
      title: "Set the valve",
      does: "Opens or shuts the water valve.",
      proves: "the limit switch at the open end shows the new state",
      doesNotProve: "that water flows, or that a valve which has left the switch is fully shut",
      takes: "up to 400 ms",
    }),
    change: ({ open }) => ({
      resource: "valve",
      target: open,
      durationMs: 400,
      evidence: ["contact_feedback"],
      read: isOpen,
      describe: (actual) => `the valve is ${actual ? "fully open" : "off its open stop"}`,
      async run(action) {
        motor.write(open ? 1 : 0);
        await action.poll("the limit switch", 5, () => isOpen() === open);
        await action.sleep(20); // Past the bounce. The switch is read once more before the answer.
        action.observed("contact_feedback", `the limit switch is ${isOpen() ? "pressed" : "free"}`);
      },
    }),
  });
};
export default valve;
