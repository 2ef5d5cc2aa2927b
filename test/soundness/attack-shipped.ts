// Attacks the specs that are shipped as proved. test/specs.system.ts shows that kact gives them that verdict.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expectedVerdicts, ROOT } from '../command.ts';
import { attack } from './attack/attack.ts';
import { loadTarget } from './attack/target.ts';

export const shippedFolders = (shelf) =>
  readdirSync(join(ROOT, shelf)).map((name) => `${shelf}/${name}`);

export async function attackShipped(folder, { seed, runs }, tally) {
  const proved = [...expectedVerdicts(join(ROOT, folder))].filter(([, allowed]) =>
    allowed.includes('proved'),
  );
  if (proved.length === 0) return;
  const target = await loadTarget(join(ROOT, folder));
  for (const [name] of proved) {
    const outcome = await attack(target, name, { seed, runs });
    tally.attacked('shipped', outcome);
    if (outcome.broken)
      tally.found({
        check: 'attack',
        kind: 'shipped',
        name,
        where: `seed ${seed}, ${folder}`,
        files: {},
        evidence: outcome.broken,
      });
  }
}
