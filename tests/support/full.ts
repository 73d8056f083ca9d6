/** Whether the long form of a test runs. `npm test` runs the short one. */
export const FULL = Boolean(process.env.FULL) || ['engines', 'soak'].includes(process.env.npm_lifecycle_event);

/** For a slow test of a kind that a quicker one covers. `npm test` leaves it out, and `npm run test:full` runs it. */
export const ONLY_IN_FULL = { tag: '@full' };
