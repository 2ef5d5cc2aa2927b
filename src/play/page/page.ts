// The playground's page: the list of lessons, and whatever the address names.
import { fill, h, switchTheme } from '../../report/page/dom.ts';
import type { Site, SiteLesson } from '../protocol.ts';
import { filesOfLink } from '../stored.ts';
import { addressOf, lessonView, projectsIn, sectionOf, showSection } from './lesson.ts';
import { download, type Project, workIfReadable } from './projects.ts';
import { Workbench } from './workbench.ts';

/** gzip ends with a checksum and a length, which tell links apart. */
const LINK_ID_LENGTH = 16;

/** As `location.hash` has it, with escapes. */
const spelled = (address: string): string => new URL(address, location.href).hash;
const exercisesIn = (lesson: SiteLesson): Project[] =>
  projectsIn(lesson).filter(({ exercise }) => exercise);
const hasPassed = (project: Project): boolean => workIfReadable(project)?.passed ?? false;

class Page {
  private readonly nav = h('nav', { 'aria-label': 'lessons' });
  private readonly main = h('main');
  private readonly workbench: Workbench;
  private reading?: { readonly lesson: SiteLesson; readonly article: HTMLElement };
  private openId?: string;

  constructor(private readonly site: Site) {
    this.workbench = new Workbench(site.installation, () => this.showProgress());
    fill(
      document.body,
      h(
        'header',
        { class: 'top' },
        h('a', { href: '#' }, h('b', {}, 'kact'), ' playground'),
        h('small', {}, 'It all runs in your browser. Nothing is sent anywhere.'),
        h('button', { click: () => this.downloadAnswers() }, 'Download answers'),
        h('button', { click: switchTheme }, 'Theme'),
      ),
      this.nav,
      this.main,
    );
    addEventListener('hashchange', () => void this.route());
    this.main.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
      if (key === 'Enter' && (ctrlKey || metaKey) && this.workbench.element.isConnected)
        this.workbench.submit();
    });
  }

  /** In the folders that `kact learn mark` reads. */
  private downloadAnswers(): void {
    const folders = this.site.lessons.flatMap(exercisesIn).map((project) => {
      const { id, given, statement } = project.exercise!;
      return [id, { ...given, ...statement, ...workIfReadable(project)?.files }] as const;
    });
    download('answers', Object.fromEntries(folders));
  }

  private showProgress(): void {
    const links = this.site.lessons.map((lesson) => {
      const exercises = exercisesIn(lesson);
      const count =
        exercises.length > 0 &&
        h('small', {}, `${exercises.filter(hasPassed).length}/${exercises.length}`);
      return h(
        'a',
        { href: addressOf(lesson), 'aria-current': String(lesson === this.reading?.lesson) },
        lesson.title,
        count,
      );
    });
    const free = h(
      'a',
      { href: '#', 'aria-current': String(this.openId === 'free') },
      'Your own contract',
    );
    fill(
      this.nav,
      h(
        'div',
        {},
        free,
        h('h3', {}, 'Lessons'),
        links,
        h('h3', {}, 'About'),
        h('a', { href: 'licences.txt' }, 'Licences'),
      ),
    );
    for (const project of this.reading ? projectsIn(this.reading.lesson) : []) {
      const { classList } = sectionOf(project);
      classList.toggle('passed', hasPassed(project));
      classList.toggle('chosen', project.id === this.openId);
    }
  }

  private show(project: Project | undefined, lesson?: SiteLesson): void {
    const isNewText = lesson === undefined || lesson !== this.reading?.lesson;
    if (isNewText) {
      const focusEditor = (chosen: Project): void => {
        this.show(chosen, lesson);
        this.workbench.focus();
      };
      this.reading = lesson && {
        lesson,
        article: lessonView(lesson, this.site.lessons, focusEditor),
      };
      fill(this.main, this.reading?.article, project && this.workbench.element);
      (this.reading?.article ?? this.workbench.element).focus({ preventScroll: true });
      // On a narrow screen it is the window that scrolls, and not the article.
      scrollTo(0, 0);
    }
    if (project && project.id !== this.openId) this.workbench.open(project);
    this.openId = project?.id;
    document.title = `${lesson?.title ?? project?.title}: kact`;
    this.showProgress();
    if (isNewText && lesson && project && location.hash === spelled(`#${project.id}`))
      showSection(project);
  }

  private async showShared(link: string): Promise<void> {
    const isStillWanted = (): boolean => location.hash === `#${link}`;
    try {
      const start = await filesOfLink(link);
      if (isStillWanted())
        this.show({
          id: `share/${link.slice(-LINK_ID_LENGTH)}`,
          title: 'Files from a link',
          start,
        });
    } catch (error) {
      if (!isStillWanted()) return;
      this.reading = this.openId = undefined;
      fill(
        this.main,
        h(
          'div',
          { class: 'sheet' },
          h('p', { class: 'lead bad', role: 'alert' }, (error as Error).message),
        ),
      );
      this.showProgress();
    }
  }

  async route(): Promise<void> {
    const { hash } = location;
    if (hash.startsWith('#share/')) return this.showShared(hash.slice(1));
    const lesson = this.site.lessons.find((candidate) =>
      `${hash}/`.startsWith(`${spelled(addressOf(candidate))}/`),
    );
    if (!lesson)
      return this.show({ id: 'free', title: 'Your own contract', start: this.site.sample });
    const projects = projectsIn(lesson);
    this.show(projects.find(({ id }) => spelled(`#${id}`) === hash) ?? projects.at(0), lesson);
  }
}

void fetch('site.json')
  .then((response) => response.json())
  .then((site: Site) => new Page(site).route());
