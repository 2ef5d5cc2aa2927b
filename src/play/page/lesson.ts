// A lesson's text, with a way into each of its examples and exercises.
import { fileNameOf } from '../../learn/markup.ts';
import { h } from '../../report/page/dom.ts';
import type { SiteLesson } from '../protocol.ts';
import { rendered } from './markdown.ts';
import { type Project, projectOf } from './projects.ts';

export const addressOf = ({ name }: SiteLesson): string => `#lesson/${name}`;

export const projectsIn = (lesson: SiteLesson): Project[] =>
  lesson.sections.flatMap(({ exercise }) => (exercise ? projectOf(lesson, exercise) : []));

/** It has no `id`, since a link that led to it would take the focus from the editor. */
export const sectionOf = ({ id }: Project): Element =>
  document.querySelector(`[data-project="${CSS.escape(id)}"]`)!;

/** The keyboard follows, so that Tab goes on to the section's hints. */
export function showSection(project: Project): void {
  const section = sectionOf(project);
  section.scrollIntoView();
  section.querySelector<HTMLElement>('.opener')!.focus({ preventScroll: true });
}

export function lessonView(
  lesson: SiteLesson,
  all: readonly SiteLesson[],
  onOpen: (project: Project) => void,
): HTMLElement {
  const resolve = (href: string): string | undefined =>
    all
      .filter(({ name }) => name === href)
      .map(addressOf)
      .at(0);
  const sections = lesson.sections.map(({ tokens, exercise }) => {
    if (!exercise) return rendered(tokens, resolve);
    const project = projectOf(lesson, exercise);
    const { id } = project;
    const [heading, ...rest] = tokens;
    // What is to be filled in is shown where it can be.
    const shown = exercise.isExample
      ? rest
      : rest.filter((token) => fileNameOf(token) === undefined);
    const opener = h(
      'a',
      { href: `#${id}`, class: 'opener', click: () => onOpen(project) },
      `Open ${exercise.id} in the editor`,
    );
    return h(
      'section',
      { 'data-project': id, class: 'task' },
      rendered([heading]),
      opener,
      rendered(shown, resolve),
    );
  });
  return h('article', { tabindex: 0, 'aria-label': 'lesson' }, sections);
}
