// What a fuzzing campaign did, as a terminal shows it.
import type { CampaignReport, Result } from '../base/result.ts';
import { plural } from './words.ts';

const COLUMNS = ['calls', 'reverts', 'discards'] as const;

function table(actions: CampaignReport['actions']): string[] {
  const rows = [
    ['action', ...COLUMNS],
    ...actions.map((action) => [action.name, ...COLUMNS.map((column) => String(action[column]))]),
  ];
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  return rows.map((row) =>
    row.map((cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join('  '),
  );
}

export function campaignLines({ kind, campaign }: Result): string[] {
  if (!campaign) return [];
  const { seed, runs, solvedInputs, actions } = campaign;
  const total = (column: (typeof COLUMNS)[number]): number =>
    actions.reduce((sum, action) => sum + action[column], 0);
  const summary = [
    plural(runs, 'run') + (solvedInputs > 0 ? ` and ${solvedInputs} from the solver` : ''),
    ...(kind === 'invariant'
      ? [plural(total('calls'), 'call')]
      : total('discards') > 0
        ? [plural(total('discards'), 'discard')]
        : []),
    `--seed ${seed}`,
  ];
  return [
    summary.join(', '),
    ...(kind === 'invariant' && actions.length > 0 ? table(actions) : []),
  ];
}
