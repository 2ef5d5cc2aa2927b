import type { Verdict } from '../../base/result.ts';
import { toneOf } from '../details.ts';
import { plain } from '../words.ts';

export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Record<
  string,
  string | number | boolean | undefined | ((event: never) => unknown)
>;

function nodesOf(child: Child): (Node | string)[] {
  if (child === false || child === undefined) return [];
  return typeof child === 'string'
    ? [plain(child)]
    : child instanceof Node
      ? [child]
      : child.flatMap(nodesOf);
}

/** Every string becomes a text node, so nothing that a user wrote is ever read as markup. */
export function fill<E extends Element>(element: E, ...children: Child[]): E {
  const content = new DocumentFragment();
  for (const node of nodesOf(children)) content.append(node);
  element.replaceChildren(content);
  return element;
}

/** An attribute whose value is a function is a listener for the event of that name. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value as EventListener);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, plain(String(value)));
  }
  return fill(element, children);
}

export const badge = (verdict: Verdict, text: string = verdict): HTMLElement =>
  h('span', { class: `badge ${toneOf(verdict)}` }, text);

export function panel(name: string, heading: Child, ...content: Child[]): HTMLElement {
  return h('section', { class: `panel ${name}` }, h('h3', {}, heading), content);
}

/** Scrolls the box, and nothing around it, so that the stretch is in view. */
export function reveal(box: Element, top: number, height: number): void {
  if (top < box.scrollTop || top + height > box.scrollTop + box.clientHeight)
    box.scrollTop = top - box.clientHeight / 4;
}

export function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
}
