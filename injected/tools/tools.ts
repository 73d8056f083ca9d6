import { flushFindings } from '../../renderer-core/diagnosis/findings.ts';
import type { Feature } from '../../renderer-core/lifecycle/host.ts';
import type { EventOf } from '../../renderer-core/log/events.ts';
import { toSessionLog } from '../../renderer-core/log/export.ts';
import { objectsOf } from '../../renderer-core/memory/ledger.ts';
import { refuse } from '../../renderer-core/platform/values.ts';
import { fileCreationFailure } from '../../renderer-core/webgl/diagnose/mistakes.ts';
import { type EditedSources, editProgram } from '../../renderer-core/webgl/diagnose/program-edits.ts';
import { checkSwitchOptions } from '../../renderer-core/webgl/faults/options.ts';
import { FaultRegistry } from '../../renderer-core/webgl/faults/registry.ts';
import { describeUniform } from '../../renderer-core/webgl/gl/uniforms.ts';
import { Program } from '../../renderer-core/webgl/shadow/programs.ts';
import { resourcesOf } from '../../renderer-core/webgl/shadow/resource.ts';
import { editModule } from '../../renderer-core/webgpu/diagnose/module-edits.ts';
import { armDevices } from '../../renderer-core/webgpu/faults/faults.ts';
import { Module } from '../../renderer-core/webgpu/track/pipelines.ts';
import type { Layer } from '../layer.ts';
import type { PageHost } from '../webgl/page-host.ts';
import type { DeviceHost } from '../webgpu/device-host.ts';
import { simulateGpuSwitch, stopGpuSwitch } from './gpu-switch.ts';
import { type FullLayer, type Remote, remotesOf, type Tools } from './layer.ts';

function findProgram(host: PageHost, contextId: string, programId: number): Program | undefined {
  const context = host.contexts().find(({ id }) => id === contextId);
  const resource = context && resourcesOf(context).find(({ entry }) => entry.id === programId);
  return resource instanceof Program ? resource : undefined;
}

/** Gives the layer its faults, shader editing and log. */
export const tools: Feature<PageHost> = (host) => {
  const layer = host.layer as FullLayer;
  const faults: FaultRegistry = new FaultRegistry(host, (armed) =>
    armDevices(layer.devices, armed, (rest) => faults.arm(rest)),
  );
  layer.on('contextCreationFailed', ({ realm, message, stack }: EventOf<'contextCreationFailed'>) => {
    if (realm === layer.realm) fileCreationFailure(host, message, stack);
  });

  Object.assign(layer, {
    host,
    faults,
    workersWithLayer: new Set(),
    async simulateGpuSwitch(options = {}) {
      checkSwitchOptions(options);
      const { contextId } = options;
      const isMeant = (realm: Layer | Remote): boolean =>
        !contextId || realm.contexts().some(({ id }) => id === contextId);
      if (!isMeant(layer)) refuse(`no context has the id ${contextId}`);
      const remotes = remotesOf(layer)
        .filter(isMeant)
        .map((remote) => remote.simulateGpuSwitch(options));
      return (await Promise.all([simulateGpuSwitch(layer, options), ...remotes])).flat();
    },
    stopGpuSwitch() {
      stopGpuSwitch(layer);
      for (const remote of remotesOf(layer)) void remote.call('stopGpuSwitch');
    },
    setFaults(armed) {
      faults.arm(armed);
      for (const remote of remotesOf(layer)) remote.setFaults(armed);
    },
    uniforms(contextId, programId) {
      const uniforms = findProgram(host, contextId, programId)?.link?.uniforms.values() ?? [];
      return [...uniforms].map(describeUniform);
    },
    editProgram: ((contextId: string, programId: number, sources: (EditedSources & { module?: string }) | null) => {
      const device = layer.devices.contexts().find(({ id }) => id === contextId);
      if (!device) return editProgram(findProgram(host, contextId, programId), sources);
      const module = objectsOf(device).find(
        (object): object is Module => object instanceof Module && object.entry.id === programId,
      );
      return editModule(module, sources && `${sources.module ?? module?.source}`);
    }) as Tools['editProgram'],
    exportLog(options) {
      flushFindings(host);
      flushFindings(layer.devices);
      return toSessionLog(globalThis.location?.href ?? '', layer.startedAt, layer.backlog(), options);
    },
  } satisfies Tools);
};

/** Lets the tools reach the devices. */
export const deviceTools: Feature<DeviceHost> = (host) => {
  (host.layer as FullLayer).devices = host;
};
