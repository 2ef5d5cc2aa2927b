// The report's stepper, in a dialog over the page.
import { COMMANDS, keyName } from '../../report/commands.ts';
import { NO_STEPS, Proof, type Report } from '../../report/data.ts';
import { badge, h } from '../../report/page/dom.ts';
import { isCommandKey, Stepper } from '../../report/page/stepper.ts';
import { verdictPanel } from '../../report/page/verdict.ts';

export async function showSteps(report: Report): Promise<void> {
  const [reported] = report.results;
  const { result } = reported;
  const proof = await Proof.open(report, reported);
  const stepper = proof && new Stepper(proof, verdictPanel(result));
  const keys = COMMANDS.slice(0, 2).map(({ keys: [key], does }) => [
    h('kbd', {}, keyName(key)),
    `${does} `,
  ]);
  const dialog: HTMLDialogElement = h(
    'dialog',
    {
      class: 'steps',
      'aria-label': `the steps of ${result.name}`,
      close: () => dialog.remove(),
      keydown(event: KeyboardEvent) {
        const pressesButton =
          event.target instanceof HTMLButtonElement && [' ', 'Enter'].includes(event.key);
        if (pressesButton || !isCommandKey(event)) return;
        const wasCommand = stepper?.press(event.key);
        if (wasCommand) event.preventDefault();
      },
    },
    h(
      'header',
      {},
      badge(result.verdict),
      h('h1', {}, result.name),
      h('small', {}, keys),
      h('button', { click: () => dialog.close() }, 'Close'),
    ),
    stepper?.element ?? h('p', { class: 'sheet' }, NO_STEPS),
  );
  document.body.append(dialog);
  dialog.showModal();
  stepper?.show();
}
