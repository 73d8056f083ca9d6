export type * from '../renderer-core/log/events.ts';
export type * from './api.ts';
export { install } from './install.ts';
