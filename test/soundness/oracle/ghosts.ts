// Ghosts without keys. They lie in the state, so a revert undoes their updates.
import { Unsupported } from '../outcomes.ts';
import { mentions, Scope } from './scope.ts';

/** The keys that `on change m[k]` leaves open. */
const openKeysOf = (place) =>
  place.object
    ? [...openKeysOf(place.object), ...(place.index?.kind === 'name' ? [place.index.name] : [])]
    : [];

export class Ghosts {
  private readonly ghosts;

  constructor(
    private readonly world,
    specs,
    readers,
  ) {
    this.ghosts = specs.filter(
      ({ kind, name }) => kind === 'ghost' && mentions(readers, name.name),
    );
    if (this.ghosts.some(({ declarations, initially }) => declarations.length > 0 || initially))
      throw new Unsupported('a ghost with keys or a first value');
  }

  get areRead() {
    return this.ghosts.length > 0;
  }

  read(state, address, name) {
    const index = this.ghosts.findIndex((ghost) => ghost.name.name === name);
    return index < 0 ? undefined : (state.get('ghost', address, index) ?? 0n);
  }

  async afterStore(address, slot, before) {
    const { chain } = this.world;
    const old = { state: before, environment: chain.environment };
    for (const [index, { contract, hooks }] of this.ghosts.entries()) {
      if (this.world.holderOf(address) !== this.world.target.contractNamed(contract)) continue;
      for (const { place, updates } of hooks) {
        const binders = openKeysOf(place).map((name) => ({
          variable: { name },
          type: { kind: 'named', name: 'uint256' },
        }));
        for (const scope of await new Scope(this.world, address, { '#old': old }).instances(
          binders,
        )) {
          const watched = await scope.locate(place);
          if (watched.slot !== slot || watched.read(before) === watched.read(chain.state)) continue;
          for (const { value } of updates)
            chain.state = chain.state.with(['ghost', address, index], await scope.value(value));
        }
      }
    }
  }
}
