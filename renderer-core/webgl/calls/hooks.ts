import { Hook } from '../../lifecycle/hooks.ts';
import type { Resource } from '../shadow/resource.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';

/** Before each call, while the fast paths are off. The arguments' list is reused afterwards. */
export const calling = new Hook<Context, Call, unknown[]>();
/** The same call, if it finds the context lost and the page can see that. */
export const callingWhileLost = new Hook<Context, Call, unknown[]>();
/** After a call that may have waited for the GPU, with the milliseconds that it took. */
export const waited = new Hook<Context, Call, number>();
/** The page passed an object from before a loss that it saw, one made during it, or another context's. */
export const staleUse = new Hook<Context, Resource, Call>();
/** The page called a method of such an extension object. */
export const deadExtensionUse = new Hook<Context, string, Call>();
