/** Loaded into the hub, with --expose-gc. */
process.on("SIGUSR2", () => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  console.error(`heap ${heapUsed + external} ${rss}`);
});
