// The page's files, as the project that the prover finds in its current folder.
import { INSTALL_FOLDER, PROJECT_FOLDER, texts } from '../../host/browser/files.ts';
import { provideSolc } from '../../host/browser/processes.ts';
import type { Texts } from '../../learn/markup.ts';
import type { Installation } from '../protocol.ts';

export const pathOf = (name: string): string => `${PROJECT_FOLDER}/${name}`;

export function install(
  { solcVersion, lemmas }: Installation,
  compile: (input: string) => Promise<string>,
): void {
  provideSolc(solcVersion, compile);
  for (const [name, text] of Object.entries(lemmas))
    texts.set(`${INSTALL_FOLDER}/lemmas/${name}`, text);
  // There is no other compiler, and a pragma that rules this one out is then told so.
  texts.set(pathOf('kact.json'), JSON.stringify({ solc: solcVersion }));
}

export function stage(files: Texts): void {
  for (const path of texts.keys())
    if (path.startsWith(pathOf('')) && path !== pathOf('kact.json')) texts.delete(path);
  for (const [name, text] of Object.entries(files)) texts.set(pathOf(name), text);
}
