const pen = new OffscreenCanvas(1, 1).getContext("2d")!;
// As charts.css sets a chart's boldest text.
pen.font = "600 12.5px system-ui, sans-serif";

/** In pixels. Measured, because systems' fonts differ by a fifth. */
export function textWidthOf(text: string): number {
  return pen.measureText(text).width;
}
