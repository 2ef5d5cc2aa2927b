// Labels a finding by what the generator put into its subject. The attack itself never sees this.

/** The kinds of the leaky features whose functions the text names, or else of all leaky ones. */
export function kindOf({ cell, features }, build, text) {
  // A number that is misread hides the breach of any feature.
  if (cell.types && build === 'artifact only') return cell.kind;
  const words = new Set(text.split(/\W+/));
  const leaky = features.filter(({ isLeaky }) => isLeaky);
  const named = leaky.filter(({ functions }) => functions?.some(({ name }) => words.has(name)));
  const kinds = (named.length > 0 ? named : leaky).map(({ kind }) => kind).filter((kind) => kind !== 'plain');
  return kinds.length > 0 ? [...new Set(kinds)].join(' or ') : cell.kind;
}
