/**
 * A host's HTTP client for the virtual clock. `serve(url)` gives `{ status, location, body, end,
 * arrived, head }`, where `head` has further fields of the head, `onRead` is called at the last byte, `arrived(ms)` is how many bytes have come that long after the request, and
 * `end` is an Error for a broken connection.
 */
export function memoryHttp(clock, serve) {
  const client = {
    requested: [],
    open: 0,
    readBytes: 0,
    get(url, onChange) {
      const {
        status = 200,
        location,
        body = Buffer.alloc(0),
        end = "complete",
        arrived = () => Infinity,
        head,
        onRead,
      } = serve(url);
      const startMs = clock.nowMs();
      let offset = 0;
      let timer;
      const tick = () => {
        timer = clock.after(10, tick);
        exchange.head = { status, location, ...head };
        onChange();
      };
      const exchange = {
        head: undefined,
        get end() {
          return exchange.head && offset === body.length ? end : undefined;
        },
        read(maxBytes) {
          const bytes = body.subarray(
            offset,
            Math.min(offset + maxBytes, arrived(clock.nowMs() - startMs)),
          );
          offset += bytes.length;
          if (offset === body.length) onRead?.();
          client.readBytes += bytes.length;
          return bytes.length > 0 ? bytes : undefined;
        },
        close() {
          if (timer) client.open--;
          timer = timer?.cancel();
        },
      };
      timer = clock.after(1, tick);
      client.requested.push(url.href);
      client.open++;
      return exchange;
    },
  };
  return client;
}
