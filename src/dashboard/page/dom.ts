/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
/** Builds the page's elements. A string is always set as text, so no name can become markup. */
type Child = Node | string;
type Attributes = Record<string, string | number>;

export const byId = <Kind extends Element = HTMLElement>(id: string): Kind => document.querySelector(`#${id}`)!;

function filled<Kind extends Element>(element: Kind, attributes: Attributes, children: Child[]): Kind {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

export function html(tag: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The items of a description list. */
export function described(facts: Record<string, string>): HTMLElement[] {
  return Object.entries(facts).map(([name, fact]) => html("div", {}, html("dt", {}, name), html("dd", {}, fact)));
}

/** An element with nothing to say is hidden. */
export function say(id: string, text: string | null): void {
  const element = byId(id);
  element.hidden = !text;
  if (element.textContent !== (text ?? "")) element.textContent = text;
}

/** A colour that the style sheet names. */
export const colour = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Calls `draw` only when one of the values that it depends on has changed. */
export function onChange<Values extends unknown[]>(draw: (...values: Values) => void): (...values: Values) => void {
  let drawn: Values | undefined;
  return (...values) => {
    if (drawn && values.every((value, i) => value === drawn![i])) return;
    drawn = values;
    draw(...values);
  };
}

/** A canvas with one pixel for each shade, coloured from a table of 256 pixels. */
export function shaded(shades: ArrayLike<number>, width: number, palette: Uint32Array): OffscreenCanvas {
  const image = new ImageData(width, shades.length / width);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = palette[shades[i]];
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")!.putImageData(image, 0, 0);
  return canvas;
}

/** The table for `shaded` that runs evenly through some colours. */
export function paletteOf(...colours: string[]): Uint32Array {
  const pen = new OffscreenCanvas(256, 1).getContext("2d")!;
  const gradient = pen.fillStyle = pen.createLinearGradient(0, 0, 256, 0);
  colours.forEach((stop, i) => gradient.addColorStop(i / (colours.length - 1), stop));
  pen.fillRect(0, 0, 256, 1);
  return new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer);
}
