/** Builds a page in which users' text can only ever be text. */
export class Html {
  constructor(readonly source: string) {}
}

export type Part = Html | string | number | false | null | undefined | Part[];

function sourceOf(part: Part): string {
  if (part instanceof Html) return part.source;
  if (Array.isArray(part)) return part.map(sourceOf).join("");
  return String(part || (part === 0 ? 0 : "")).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markup(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.map((string, i) => string + sourceOf(parts[i])).join(""));
}

/** The first cell of each row is its heading. */
export function table(caption: Part, headings: Part[], rows: Part[][]): Html {
  const body = rows.map(([heading, ...cells]) =>
    markup`<tr><th>${heading}${cells.map((cell) => markup`<td>${cell}`)}\n`
  );
  const head = headings.map((heading) => markup`<th>${heading}`);
  return markup`<div class="table"><table><caption>${caption}</caption><thead><tr>${head}<tbody>${body}</table></div>\n`;
}

export function figure(png: string, caption: string): Html {
  return markup`<figure><img src="${png}" alt="${caption}"><figcaption>${caption}</figcaption></figure>\n`;
}

export const noData = (why: string): Html => markup`<p class="none">No data: ${why}</p>\n`;
