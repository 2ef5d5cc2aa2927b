// The names under which forge offers the Solidity in a folder of libraries. It goes by the folders'
// names alone.
import { host } from '#host';
import { observe, observeList, realPath, recallPrivately } from '../../base/disk.ts';
import { foldersUpFrom, isWithin, relativeName } from '../../base/loading.ts';

const { basename, dirname, join, sep } = host.paths;

/** Imports that begin with the name of `home` lead to `target`. */
interface Offer {
  readonly home: string;
  readonly target: string;
  /** How many folders of libraries lie above it, within the one that is searched. */
  readonly nesting: number;
}

interface Place {
  /** The nearest folder of libraries above, or else the outermost library. */
  readonly anchor: string;
  readonly nesting: number;
  /** The real paths of the folders that led here. A link back to one of them is not followed. */
  readonly trail: readonly string[];
}

const named =
  (...names: string[]) =>
  (folder: string): boolean =>
    names.includes(basename(folder));
const [holdsLibraries, holdsSources, isPassedOver] = [
  named('lib', 'node_modules'),
  named('src', 'contracts'),
  named('test', 'tests', 'demo'),
];
const isSrc = named('src');

export const depthOf = (path: string): number =>
  path.split(/[\\/]/).filter((part) => part !== '' && part !== '.').length;

function contentsOf(folder: string): { hasSolidity: boolean; folders: string[] } {
  const entries = observeList('entries', folder).filter(([name]) => !name.startsWith('.'));
  return {
    hasSolidity: entries.some(([name, kind]) => kind === 'file' && name.endsWith('.sol')),
    folders: entries.flatMap(([name, kind]) => (kind === 'folder' ? [join(folder, name)] : [])),
  };
}

/**
 * An offer that is the only one of its library reaches up to the folder of sources that holds it,
 * or else to the library.
 */
function widened(offer: Offer, home: string, anchor: string): Offer {
  const { target } = offer;
  const isDeep = isWithin(offer.home, target) && depthOf(relativeName(offer.home, target)) > 1;
  if (isDeep && /[\\/]contracts([\\/]src)?$/.test(target)) return { ...offer, target: home };
  if (holdsSources(target) || target === offer.home) return offer;
  return {
    ...offer,
    target:
      foldersUpFrom(dirname(target)).find((above) => above === anchor || holdsSources(above)) ??
      anchor,
  };
}

function offersIn(folder: string, { anchor, nesting, trail }: Place, isNpm: boolean): Offer[] {
  const real = realPath(folder);
  if (trail.some((earlier) => isWithin(real, earlier))) return [];
  const { hasSolidity, folders } = contentsOf(folder);
  const here = { anchor, nesting, trail: [...trail, real] };
  const offers = folders
    .filter((below) => !isPassedOver(below))
    .flatMap((below) =>
      offersIn(
        below,
        holdsLibraries(below) ? { ...here, anchor: below, nesting: nesting + 1 } : here,
        isNpm,
      ),
    );
  const home = holdsLibraries(anchor)
    ? join(anchor, relativeName(anchor, folder).split('/')[0])
    : anchor;
  const peers = offers.filter((offer) => offer.nesting === nesting);
  if (!hasSolidity && peers.filter((offer) => offer.home === home).length < 2)
    return offers.map((offer) => (offer === peers[0] ? widened(offer, home, anchor) : offer));

  // Sources in several places come under one name, unless a single `src` stands out.
  const sources = offers.filter(({ target }) => isSrc(target));
  if (sources.length === 1) return sources;
  const nested = offers.filter((offer) => offer.nesting !== nesting);
  const target = isNpm ? home : folder;
  const isNoLibrary =
    nesting > 0 && target === home && (holdsSources(home) || holdsLibraries(home));
  return isNoLibrary ? nested : [...nested, { home, target, nesting }];
}

/**
 * Most packages of npm hold no Solidity, and have many folders. Installing one replaces it whole,
 * so its stamp speaks for them.
 */
function mayOffer(library: string, search: () => Offer[]): boolean {
  if (basename(library).startsWith('@'))
    contentsOf(library).folders.forEach((member) => observe('stamp', member));
  observe('stamp', library);
  return (
    recallPrivately(
      `presence of Solidity in ${library}`,
      () => search().length > 0 || undefined,
    ) === true
  );
}

/**
 * Each name with its folder. Of two folders for a name the nearer wins, but a `src` wins over any
 * other.
 */
export function librariesIn(folder: string): Map<string, string> {
  const isNpm = basename(folder) === 'node_modules';
  const offers = contentsOf(folder).folders.flatMap((library) => {
    const search = (): Offer[] =>
      offersIn(library, { anchor: library, nesting: 0, trail: [] }, isNpm);
    return isNpm && !mayOffer(library, search) ? [] : search();
  });
  const sortKey = ({ target }: Offer): string => target.replaceAll(sep, '\0');
  const targets = new Map<string, string>();
  for (const { home, target } of offers.sort(
    (a, b) => Number(sortKey(a) > sortKey(b)) - Number(sortKey(a) < sortKey(b)),
  )) {
    const rival = targets.get(basename(home));
    if (rival === undefined || depthOf(target) < depthOf(rival) || (isSrc(target) && !isSrc(rival)))
      targets.set(basename(home), target);
  }
  return targets;
}
