// Markdown's tokens as elements. No text is ever read as markup, and HTML is shown as it was written.
import type { MarkedToken, Token, Tokens } from 'marked';
import { closesFold, fileNameOf, foldOpenedBy } from '../../learn/markup.ts';
import { coloured } from '../../report/page/code.ts';
import { type Child, h } from '../../report/page/dom.ts';

const COLOURED_LANGUAGES = /^(solidity|act|k)\b/;
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'] as const;

/** Where a link to another file leads, if the page has it. */
export type Resolve = (href: string) => string | undefined;

function table({ header, rows }: Tokens.Table, resolve: Resolve): HTMLElement {
  const row = (tag: 'th' | 'td', cells: readonly Tokens.TableCell[]): HTMLElement =>
    h(
      'tr',
      {},
      cells.map(({ tokens }) => h(tag, {}, rendered(tokens, resolve))),
    );
  return h(
    'table',
    {},
    row('th', header),
    rows.map((cells) => row('td', cells)),
  );
}

function element(token: MarkedToken, resolve: Resolve): Child {
  const inside = (): Child => rendered('tokens' in token ? (token.tokens ?? []) : [], resolve);
  switch (token.type) {
    case 'heading':
      return h(HEADINGS[token.depth - 1], {}, inside());
    case 'paragraph':
      return h('p', {}, inside());
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, {}, inside());
    case 'list':
      return h(token.ordered ? 'ol' : 'ul', {}, rendered(token.items, resolve));
    case 'list_item':
      return h('li', {}, inside());
    case 'table':
      return table(token, resolve);
    case 'code': {
      const text = COLOURED_LANGUAGES.test(token.lang ?? '') ? coloured(token.text) : token.text;
      return h('pre', { 'data-file': fileNameOf(token), tabindex: 0 }, text);
    }
    case 'codespan':
      return h('code', {}, token.text);
    case 'link': {
      const href = /^https?:\/\//.test(token.href) ? token.href : resolve(token.href);
      return href === undefined ? inside() : h('a', { href, rel: 'noreferrer' }, inside());
    }
    case 'br':
    case 'hr':
      return h(token.type);
    case 'text':
      return token.tokens ? inside() : token.text;
    case 'escape':
    case 'image':
      return token.text;
    case 'space':
    case 'def':
      return undefined;
    default:
      return token.raw;
  }
}

export function rendered(tokens: readonly Token[], resolve: Resolve = () => undefined): Child {
  const children: Child[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const label = foldOpenedBy(tokens[at]);
    const length = label === undefined ? -1 : tokens.slice(at).findIndex(closesFold);
    if (length < 0) {
      children.push(element(tokens[at] as MarkedToken, resolve));
      continue;
    }
    children.push(
      h(
        'details',
        {},
        h('summary', {}, label),
        rendered(tokens.slice(at + 1, at + length), resolve),
      ),
    );
    at += length;
  }
  return children;
}
