import { posix } from 'node:path';
import type { Engine } from '../engine/engine.js';
import { UsageError } from '../model/errors.js';
import { Hold, type HoldCode } from '../model/hold.js';
import { listed } from '../model/wording.js';
import { type Draft, entityOf, type Question, yamlOf } from './draft.js';
import { draftEntity } from './entity.js';
import { bringIn, checkFiles, type LocalFile } from './local-files.js';
import { UnreadableSample } from './survey.js';
import { nameFor, tryFile } from './trial.js';

export interface Inference {
  /** An entity file. Its comments ask the questions. */
  yaml: string;
  /** What the samples cannot answer. */
  questions: string[];
}

const REPEATS: Question = {
  text:
    'Does each file repeat the rows of the last? As drafted, every row is added. If a file is a full copy, use ' +
    'snapshot; if it updates earlier rows, set key: true on what identifies a row.',
  answer: ['top', 'load: snapshot'],
};

/** For a hold that a question may have foreseen, the settings that would answer that question. */
const FORESEEN: Partial<Record<HoldCode, RegExp>> = {
  'ambiguous-values': /^(dateOrder|decimal):/,
  'bad-encoding': /^encoding:/,
};

/** Loads each sample under the draft, and asks about the first that is held for each unforeseen cause. */
async function tryDraft(engine: Engine, draft: Draft, samples: LocalFile[]): Promise<void> {
  const entity = { ...entityOf(draft), file: 'this file' };
  const isAsked = (code: HoldCode) => draft.questions.some(({ answer }) => FORESEEN[code]?.test(answer?.[1] ?? ''));
  const met = new Set<HoldCode>();
  for (const sample of samples) {
    const naming = nameFor(entity, sample);
    const hold = naming.hold ?? (await engine.session((session) => tryFile(session, entity, sample, naming))).hold;
    if (!hold || met.has(hold.code) || isAsked(hold.code)) continue;
    met.add(hold.code);
    draft.questions.push({ text: `What should become of ${sample.label}? As drafted it is held: ${hold.message}` });
  }
}

function unusable(error: unknown, file?: string): never {
  if (!(error instanceof Hold)) throw error;
  const label = error instanceof UnreadableSample ? error.label : file;
  throw new UsageError(`${label} cannot serve as a sample: ${error.message}`);
}

/** Drafts an entity that loads the sample files, or says what keeps it from doing so. */
export function infer(engine: Engine, files: string[]): Promise<Inference> {
  return engine.session(async (session) => {
    checkFiles(files);
    const samples: LocalFile[] = [];
    for (const file of files) samples.push(...(await bringIn(session, file).catch((error) => unusable(error, file))));
    if (samples.length === 0) throw new UsageError('There is no sample to draft from. Name one data file or more.');
    const draft = await draftEntity(session, samples).catch(unusable);
    await tryDraft(engine, draft, samples);
    draft.questions.push(REPEATS);
    const names = listed(samples.map(({ location }) => posix.basename(location)));
    const yaml = yamlOf(draft, `Drafted from ${names}. Save it as dictionary/<provider>/<entity>.yaml.`);
    return { yaml, questions: draft.questions.map(({ text }) => text) };
  });
}
