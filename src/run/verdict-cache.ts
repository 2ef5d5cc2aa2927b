import { host } from '#host';
import { cacheKey } from '../base/cache.ts';
import type { Result } from '../base/result.ts';
import type { Location } from '../base/span.ts';
import type { Heading } from './attempt.ts';
import { buildId } from './build-id.ts';
import type { Anchor } from './plan.ts';

/** Within an anchor, the line is counted from its first. */
type StoredLocation = Location & { readonly anchor?: string };

function withLocations<T>(value: T, change: (location: StoredLocation) => StoredLocation): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => withLocations(item, change)) as T;
  if ('lineText' in value) return change(value as unknown as Location) as T;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withLocations(item, change)]),
  ) as T;
}

/**
 * Results by the digest of all that went into them. A spec may move in its file and keep its
 * result.
 */
export class VerdictCache {
  private readonly byName: ReadonlyMap<string, Anchor>;

  constructor(private readonly anchors: readonly Anchor[]) {
    this.byName = new Map(anchors.map((anchor) => [anchor.name, anchor]));
  }

  find(key: string, { location }: Heading): Result | undefined {
    let isWhole = true;
    const result = withLocations(
      host.cache.read<Result>('verdicts', cacheKey(buildId(), key)),
      ({ anchor: name, ...stored }) => {
        const anchor = name === undefined ? undefined : this.byName.get(name);
        isWhole &&= name === anchor?.name;
        return anchor
          ? { ...stored, file: anchor.file, line: anchor.firstLine + stored.line }
          : stored;
      },
    );
    return result && isWhole ? { ...result, location, cached: true } : undefined;
  }

  keep(key: string, result: Result): void {
    const stored = withLocations({ ...result, location: undefined }, (location) => {
      const anchor = this.anchors.find(
        ({ file, firstLine, lastLine }) =>
          file === location.file && firstLine <= location.line && location.line <= lastLine,
      );
      return anchor
        ? { ...location, line: location.line - anchor.firstLine, anchor: anchor.name }
        : location;
    });
    host.cache.write('verdicts', cacheKey(buildId(), key), stored);
  }
}
