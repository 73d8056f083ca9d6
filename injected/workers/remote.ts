import type { Faults, VerdictReport } from '../../renderer-core/log/events.ts';
import { Requests } from '../../renderer-core/platform/requests.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import type { SwitchOptions } from '../../renderer-core/webgl/faults/options.ts';
import type { ContextInfo } from '../api.ts';
import type { FullLayer, Remote } from '../tools/layer.ts';
import type { Call, Method, Report } from './protocol.ts';

/** Makes the worker at the other end of `port` part of `layer`. */
export function addRemote(layer: FullLayer, port: MessagePort): Remote {
  const requests = new Requests();
  const lastSeq = new Map<string, number>();
  let contexts: ContextInfo[] = [];

  const call = (method: Method, ...args: unknown[]) =>
    new Promise((resolve) => port.postMessage([requests.open(resolve), method, args] satisfies Call));

  const remote: Remote = {
    call,
    contexts: () => contexts,
    simulateGpuSwitch: async (options?: SwitchOptions) =>
      ((await call('simulateGpuSwitch', options)) ?? []) as VerdictReport[],
    setFaults: (faults: Faults) => void call('setFaults', faults),

    end() {
      port.close();
      if (!layer.remotes.delete(remote)) return;
      requests.abandon();
      for (let [realm, seq] of lastSeq) {
        for (const { id: contextId } of contexts) {
          if (contextId.startsWith(realm)) {
            layer.relay({ type: 'contextCollected', realm, seq: ++seq, time: timing.date(), contextId });
          }
        }
      }
    },
  };

  port.onmessage = ({ data }: MessageEvent<Report>) => {
    if (!data) return remote.end();
    const { event, id } = data;
    contexts = data.contexts;
    requests.settle(id, data.value);
    if (event) {
      lastSeq.set(event.realm, event.seq);
      layer.relay(event);
    }
  };
  layer.remotes.add(remote);
  return remote;
}
