/** A global symbol, since the layer may be the extension's copy of this code. */
const OWN = Symbol.for('gpu-vitals.own-listener');

/** A loss listener of our own classes is no sign that the page can recover. */
export const ownListener = <T extends object>(listener: T): T => Object.assign(listener, { [OWN]: true });

export const isOwnListener = (listener: unknown): boolean => OWN in Object(listener);
