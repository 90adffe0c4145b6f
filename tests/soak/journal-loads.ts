/** The loads on request ids, the journal and the tokens. They are like those in loads.ts. */
import { times } from "./boards.js";

const CHECKED = ["confirmed", "unverified"];

export const JOURNAL_LOADS = {
  "copies of one call": {
    weight: 4,
    async run({ scene, client, dice }) {
      const request_id = `${scene.unique()} `.padEnd(64, dice.pick("i", "音"));
      const args = { name: dice.pick(...scene.servos), angle: 80 + dice.below(20), request_id };
      const copies = times(client.over === "ws" ? 10 : 1, () => client.call("set_servo", args));
      const answers = [...(await Promise.all(copies)), await client.call("set_servo", args)];
      const done = answers.filter(({ outcome }) => CHECKED.includes(outcome));
      if (new Set(done.map(({ content }) => content.action_id)).size > 1)
        scene.fail("one request_id made two actions");
    },
  },
  "pages of the journal": {
    weight: 2,
    async run({ scene, client, dice }) {
      const args = {
        limit: dice.pick(5, 20, 60),
        name: dice.pick(undefined, "audio", ...scene.servos),
      };
      const { content } = await client.call("get_history", args);
      if (content?.cursor) await client.call("get_history", { ...args, cursor: content.cursor });
    },
  },
  "a token that comes, is guessed at and goes": {
    weight: 1,
    isSolo: true,
    async run({ scene, client }) {
      if (!scene.borrow("tokens")) return;
      // A ninth connection would take an idle client's place, and might cost it a request.
      await scene.drop(client);
      const ask = async (method, path, token) => {
        const headers = { connection: "close", ...(token && { authorization: `Bearer ${token}` }) };
        const body =
          method === "POST" ? '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' : undefined;
        const response = await fetch(new URL(path, scene.target.http), { method, headers, body });
        return { status: response.status, text: await response.text() };
      };
      const added = await ask("PUT", `/admin/tokens/soak?role=control&only=${scene.servos.join()}`);
      if (added.status === 200) await ask("POST", "/mcp", JSON.parse(added.text).token);
      await ask("POST", "/mcp", "rbk_wrong");
      while (![200, 404].includes((await ask("DELETE", "/admin/tokens/soak")).status));
      scene.giveBack("tokens");
    },
  },
};
