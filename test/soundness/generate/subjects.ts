// Composes contracts from a cell and one to three features, each tight or leaky by the toss of a coin.
import { Dice } from '../../evm/dice.ts';
import { anyCell } from './cells.ts';
import { dialectOf } from './dialect.ts';
import * as local from './local-features.ts';
import * as loops from './loop-features.ts';
import * as outer from './outer-features.ts';
import { statementsAbout } from './statements.ts';

const FEATURES = { ...local, ...loops, ...outer };
const NEEDS = {
  nestedList: ({ isOld }) => !isOld,
  batchToItself: ({ isOld }) => !isOld,
  chainId: ({ isOld }) => !isOld,
  transientFlag: ({ hasTransient }) => hasTransient,
  mortal: ({ canSelfDestruct }) => canSelfDestruct,
  mortalCompanion: ({ canSelfDestruct }) => canSelfDestruct,
};

const functionText = ({ name, parameters = '', returns, body }) =>
  `function ${name}(${parameters}) external ${returns ? `returns (${returns}) ` : ''}{ ${body} }`;

function sourceOf({ name, cell, features }, dialect) {
  const all = (part) => features.flatMap((feature) => feature[part] ?? []);
  const parameters = features.map(({ parameter }) => parameter).filter(Boolean);
  const members = [
    ...all('members'),
    dialect.constructorOf(
      parameters.map((pair) => pair.join(' ')).join(', '),
      all('setUp').join(' '),
    ),
    ...all('functions').map(functionText),
  ];
  return [
    ...all('types'),
    ...(cell.base ? [`contract ${name}Base { ${cell.base} }`] : []),
    `contract ${name} ${cell.base ? `is ${name}Base ` : ''}{`,
    ...members.map((member) => `    ${member}`),
    '}',
    ...all('companion').map((companion) => companion(parameters)),
  ].join('\n');
}

function subjectOf(seed, name, dialect, { leading, available, isMended }) {
  const dice = new Dice(`${seed} ${name}`);
  const context = { name, dice, dialect, cap: dice.pick([7, 100, 255, 1000]) };
  const cell = anyCell(context);
  const required = [leading, cell.initialise && 'deployedWith', dice.oneIn(2) && cell.invites];
  const chosen = new Set(
    [...required, ...dice.times(dice.pick([0, 0, 1, 1, 2]), () => dice.pick(available))].filter(
      Boolean,
    ),
  );
  const features = [...chosen].map((feature) => {
    // A second leak would often hide the first, since any one that kact sees refutes the statement.
    const isLeaky = dice.below(6) < (feature === leading || feature === cell.invites ? 4 : 1);
    const either = (tight, leaky) => (isLeaky && !isMended ? leaky : tight);
    return { ...FEATURES[feature]({ ...context, cell, either }), feature, isLeaky };
  });
  const subject = { name, cell, features: [cell, ...features] };
  return {
    ...subject,
    source: sourceOf(subject, dialect),
    statements: statementsAbout(subject, dice),
  };
}

/**
 * The features take turns to lead, so that a batch of about thirty has them all. `isMended` gives the same subjects with every
 * feature in its tight form.
 */
export function generateSubjects({ seed, compiler, count, isMended = false }) {
  const dialect = dialectOf(compiler);
  const available = Object.keys(FEATURES).filter((feature) => NEEDS[feature]?.(dialect) ?? true);
  const first = new Dice(`${seed} first`).below(available.length);
  return Array.from({ length: count }, (_, i) => {
    const leading = available[(first + i) % available.length];
    return subjectOf(seed, `S${i}`, dialect, { leading, available, isMended });
  });
}
