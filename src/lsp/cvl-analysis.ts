// The faults of a CVL file, as a configuration that uses it would find them.
import { catching, type InputError } from '../base/input-error.ts';
import { distinctBy } from '../base/maps.ts';
import type { SourceFile } from '../base/span.ts';
import { parseCvl } from '../lang/cvl/parse/parse.ts';
import { readConf } from '../project/certora/conf.ts';
import { confsNear, confsToRun } from '../project/certora/find-confs.ts';
import { type CvlLoading, loadConf, scriptIn, specOf } from '../tasks/cvl-loading.ts';

/** Throws for a fault that stops the reading. A file near no configuration may not be CVL at all. */
export async function checkCvl(
  file: SourceFile,
  loading: CvlLoading,
): Promise<{ faults: InputError[]; isVerified: boolean }> {
  const near = confsNear(file.path);
  if (near.length > 0) parseCvl(file, false);
  const imports = (conf: string): boolean =>
    catching(
      () =>
        specOf(readConf(conf, loading), loading).items.some(
          ({ span }) => span.file.path === file.path,
        ),
      () => false,
    );
  const [own] = confsToRun(file.path);
  const conf = own ?? near.find(imports);
  if (!conf) return { faults: [], isVerified: false };
  const loaded = await loadConf(conf, loading);
  const faults = loaded.scene.spec.goals.flatMap((goal) =>
    catching(
      () => {
        scriptIn(loaded, goal);
        return [];
      },
      (fault) => [fault],
    ),
  );
  // Each rule that calls a function meets its fault.
  return { faults: distinctBy(faults, (fault) => fault.summary()), isVerified: own !== undefined };
}
