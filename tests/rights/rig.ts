import { request } from "node:http";
import { text } from "node:stream/consumers";

/** One HTTP request to a device on the virtual clock. The body is parsed if it is JSON. */
export function ask(device, line, { token, from, body, headers } = {}) {
  const [method, path] = line.split(" ");
  const answer = new Promise((resolve, reject) => {
    const authorization = token ? { authorization: `Bearer ${token}` } : {};
    const options = { method, path, headers: { host: "127.0.0.1", ...authorization, ...headers } };
    request({ ...options, createConnection: () => device.openSocket(from) }, (response) => {
      text(response).then(
        (got) =>
          resolve({
            status: response.statusCode,
            headers: response.headers,
            body: got.startsWith("{") ? JSON.parse(got) : got,
          }),
        reject,
      );
    })
      .on("error", reject)
      .end(body);
  });
  return device.clock.until(answer);
}
