/** A fault in the project, which is told without a backtrace of the build's own. */
export class Refusal extends Error {}
