// The page's address says all that is in view, so that a reload, Back or a link shows the same.

/** Browsers refuse a page that rewrites its address too often. */
const PAUSE_MS = 60;

type Fields = Readonly<Record<string, string | number | undefined>>;

let fields = new URLSearchParams();
/** The address that `fields` belong to. */
let known = '';
let pending: ReturnType<typeof setTimeout> | undefined;

export const resultLink = (name: string): string => `#${new URLSearchParams({ result: name })}`;

export const fileLink = (file: string, line?: number): string =>
  `#${new URLSearchParams({ file, ...(line !== undefined && { line: String(line) }) })}`;

export function readAddress(): URLSearchParams {
  known = location.hash;
  fields = new URLSearchParams(known.slice(1));
  return new URLSearchParams(fields);
}

/** Changes the address without adding to the history. */
export function remember(changes: Fields): void {
  for (const [name, value] of Object.entries(changes))
    if (value !== undefined) fields.set(name, String(value));
  pending ??= setTimeout(() => {
    pending = undefined;
    // A link may have been followed that the page has not yet heard of.
    if (location.hash !== known) return;
    history.replaceState(undefined, '', `#${fields}`);
    known = location.hash;
  }, PAUSE_MS);
}
