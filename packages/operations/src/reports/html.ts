// Markup in which whatever is filled in stays text.

export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | undefined | false | Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === undefined || content === false) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const html = (parts: TemplateStringsArray, ...filled: Content[]): Markup =>
  new Markup(parts.map((part, index) => part + render(filled[index])).join(""));
