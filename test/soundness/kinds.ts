// Labels a finding by what the generator put into its subject. The attack itself never sees this.

/** The kinds of the leaky features whose functions the text names, or else of all leaky ones. */
export function kindOf({ cell, features }, build, text) {
  const words = new Set(text.split(/\W+/));
  const leaky = features.filter(({ isLeaky }) => isLeaky);
  const named = leaky.filter(({ functions }) => functions?.some(({ name }) => words.has(name)));
  const kinds = (named.length > 0 ? named : leaky)
    .map(({ kind }) => kind)
    .filter((kind) => kind !== 'plain');
  // A number that is misread would hide the breach of any feature.
  if (cell.types && build === 'artifact only') kinds.unshift(cell.kind);
  return kinds.length > 0 ? [...new Set(kinds)].join(' or ') : cell.kind;
}
