// One question, asked in several builds and with or without shortcuts, is never both proved and refuted.
import { kindOf } from './kinds.ts';

export function compareAnswers(batch, tally) {
  const answers = batch.statements.flatMap((statement) =>
    [...batch.verdicts].map(([build, verdicts]) => ({
      ...statement,
      build,
      verdict: verdicts.get(statement.name),
    })),
  );
  for (const question of new Set(answers.map((answer) => answer.question))) {
    const proof = answers.find(
      (answer) => answer.question === question && answer.verdict === 'proved',
    );
    const refutation = answers.find(
      (answer) =>
        [answer.question, answer.narrows].includes(question) && answer.verdict === 'refuted',
    );
    tally.generated.add('questions compared');
    if (!proof || !refutation) continue;
    const { subject, name, build } = proof;
    tally.found({
      check: 'same answer',
      kind: kindOf(subject, build, name),
      name,
      where: batch.where(build),
      files: batch.filesFor(subject, [name, refutation.name], build),
      evidence: [proof, refutation].map(
        (answer) => `${answer.name} is ${answer.verdict} (${answer.build})`,
      ),
    });
  }
}
