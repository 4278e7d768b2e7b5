// Runs in the engine during a build. Each pass starts from what this leaves in memory.

import script from "./project.js";
import { start } from "./start.js";

const started = await start(script);
// snapshot.js finds the words between these marks. The engine would put a prefix on each of several lines.
if (started.thrown) throw new Error(`\x1e${JSON.stringify(started.thrown)}\x1e`);

// A project may keep an SDK that has no actions. Its manifest then lists none, so `act` is never called.
export const { reconciler, admission, conversion, actions = { act() {} } } = started.exported;
