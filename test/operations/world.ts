import { afterAll } from 'vitest';
import { show } from '../../shared/commands/show.js';
import { DictionaryStore } from '../../shared/dictionary/revisions.js';
import { Engine } from '../../shared/engine/engine.js';
import { randomOf } from '../simulation/faults.js';
import { World } from '../simulation/world.js';

const engine = new Engine();
afterAll(() => engine.close());

/** A deployment in memory, whose workers fail exactly where a test says. */
export async function worldWith(files, yaml = 'attributes: { id: integer }') {
  const world = new World(engine, randomOf(0));
  const define = (yaml) => new DictionaryStore(world.records).save({ 'acme/orders.yaml': yaml });
  await define(yaml);
  const land = (name, body) => {
    world.time += 1000;
    const { key, version } = world.landing.write(`acme/orders/${name}`, body);
    return { kind: 'delivery', key, version };
  };
  const tasks = Object.entries(files).map(([name, text]) => land(`${name}_2024-03-01.csv`, text));

  const intercepted = (around) => {
    const wrap = (store) =>
      new Proxy(store, {
        get: (_, name) =>
          typeof store[name] !== 'function'
            ? store[name]
            : (...args) => around(name, String(args[0]), () => store[name](...args)),
      });
    const runtime = world.runtime({ wrap });
    runtime.worker.crashLimit = 3;
    return runtime;
  };
  /** A worker that dies at the first store call that `isFatal` picks. */
  const mortal = (isFatal) => {
    let isDead = false;
    return intercepted((name, key, call) => {
      isDead ||= isFatal(name, key);
      if (isDead) throw new Error('dead');
      return call();
    });
  };
  /** A worker that stands still before its first commit until `meanwhile` has ended. */
  const stalling = (meanwhile) => {
    let stall: Promise<unknown> | undefined;
    return intercepted((name, _key, call) => {
      if (name !== 'create') return call();
      stall ??= meanwhile();
      return stall.then(call);
    });
  };
  const hasVersion = (version) =>
    world.lake.objects.has(`tables/acme/orders/_delta_log/${String(version).padStart(20, '0')}.json`);
  const outcomeOf = async (task) => (await show(world.runtime(), task.key)).outcome;
  return { world, tasks, define, land, mortal, stalling, hasVersion, outcomeOf };
}
